import pytest

from parity.audit import audit


@pytest.fixture
def audited(tmp_path):
    """The verdicts on a claims file with this text."""

    def run(text, **options):
        (tmp_path / "claims.toml").write_text(text, encoding="utf-8")
        return audit(tmp_path / "claims.toml", **options).verdicts

    return run
