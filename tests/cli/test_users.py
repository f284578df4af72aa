import io

import pytest

from dss_core import InputError
from dss_core.cli import main
from dss_core.projects import accounts

PASSWORD = "a long enough password"


@pytest.fixture
def users(monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr("sys.stdin", io.StringIO(PASSWORD))
        assert main(["users", *words]) == 0
        return capsys.readouterr().out

    return run


def test_a_disabled_account_is_locked_out_until_it_has_a_new_password(users, refusal):
    users("add", "ann", "--password-stdin")
    session = accounts.SignIn()("ann", PASSWORD)
    assert accounts.resume(session).name == "ann"

    users("disable", "ann")
    assert accounts.resume(session) is None
    with pytest.raises(InputError, match="wrong"):
        accounts.SignIn()("ann", PASSWORD)
    assert users("list") == "ann\n"
    assert "no account 'bob'" in refusal("users", "disable", "bob")

    users("password", "ann", "--password-stdin")
    assert accounts.resume(accounts.SignIn()("ann", PASSWORD)).name == "ann"


def test_options_that_do_not_apply_are_refused(refusal):
    assert "leave out 'ann'" in refusal("users", "list", "ann")
    assert "does not apply" in refusal("users", "disable", "ann", "--password-stdin")
