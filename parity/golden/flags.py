"""What the plugin and the fixture store both name. Every pytest run loads this, so it imports nothing."""

RECORD, ACCEPT, LIVE = "--parity-record", "--parity-accept", "--parity-live"
WRITTEN = "parity_fixture_written"  # a property of a test's report, which is how it leaves an xdist worker
