"""What the plugin and the rest both name. Every pytest run loads this, so it imports nothing."""

RECORD, ACCEPT, LIVE = "--parity-record", "--parity-accept", "--parity-live"
HTML, R = "--parity-html", "--parity-r"
WRITTEN = "parity_fixture_written"  # a property of a test's report, which is how it leaves an xdist worker
FOLDER = "parity-fixtures"
