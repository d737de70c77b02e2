"""Each metric under every convention, and the steps that lead from one to another."""
