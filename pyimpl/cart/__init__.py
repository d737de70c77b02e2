"""The classification tree of R's tree package."""
