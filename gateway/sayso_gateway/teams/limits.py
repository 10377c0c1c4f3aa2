"""What a team may use of the deployment. The operator sets the limits, and the team reads them."""

from sayso_core.database import Transaction
from sayso_core.errors import TooLargeError
from sayso_gateway.access.audit_log import OPERATOR, record
from sayso_gateway.teams.schemas import NewLimits, Team


def team_view(db: Transaction) -> Team:
    team = db.first(
        Team,
        """
        SELECT id, name,
            (SELECT coalesce(sum(rows + other_turns), 0) FROM imports) AS utterances,
            (SELECT count(*) FROM jobs WHERE team_id = %(team)s AND state = 'running')
                AS running_jobs,
            jsonb_build_object(
                'utterances', max_utterances, 'running_jobs', max_running_jobs,
                'requests_a_minute', max_requests_a_minute
            ) AS limits
        FROM teams WHERE id = %(team)s
        """,
    )
    assert team, "teams are never deleted"
    return team


def set_limits(db: Transaction, limits: NewLimits) -> Team:
    for name, value in limits.model_dump(exclude_none=True).items():
        db.execute(f"UPDATE teams SET max_{name} = %(value)s WHERE id = %(team)s", value=value)
        record(db, OPERATOR, "set_limit", f"{name}: {value}")
    return team_view(db)


def check_stored_utterances(db: Transaction) -> None:
    """Refuse a transaction that has taken its team past the limit. Call it last before commit."""
    # Two imports at once would each miss the other's rows, so they take turns from here.
    db.execute("SELECT FROM teams WHERE id = %(team)s FOR NO KEY UPDATE")
    team = team_view(db)
    if team.utterances > team.limits.utterances:
        raise TooLargeError(
            f"The team would hold {team.utterances:,} utterances, and its limit is "
            f"{team.limits.utterances:,}. Delete a project, or ask the operator to raise the limit."
        )
