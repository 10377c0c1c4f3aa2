"""What an operator is told when a role cannot start."""

import pytest


@pytest.fixture
def complaint(start_sayso):
    def run(*arguments, **variables):
        process = start_sayso(*arguments, **variables)
        _, errors = process.communicate(timeout=60)
        assert (process.returncode, "Traceback" in errors) == (1, False), errors
        return errors

    return run


def test_a_missing_setting_is_named(complaint):
    assert "SAYSO_REDIS_URL is not set" in complaint("serve", "gateway")


def test_a_bad_database_url_is_explained_without_its_password(complaint):
    errors = complaint("migrate", SAYSO_DATABASE_URL="postgresql+psycopg://me:hunter2@127.0.0.1/x")
    assert "must look like" in errors
    assert "hunter2" not in errors


def test_a_database_that_is_absent_or_not_migrated_is_explained(complaint, stack):
    server = stack.database_url.removesuffix("postgres")
    assert "does not exist" in complaint("token", "create", SAYSO_DATABASE_URL=f"{server}absent")
    empty = {"SAYSO_DATABASE_URL": f"{server}template1"}
    assert "Run `sayso migrate`" in complaint("token", "create", **empty)
    assert "SAYSO_OWNER_DATABASE_URL" in complaint("migrate", **empty)
