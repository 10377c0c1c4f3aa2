"""Every table that holds a project's data, column by column, for archives and erasure.

A test compares this list with the database, so a migration cannot add what they would miss.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    """Columns are separated by spaces. `team_id` and `project_id` go without saying.

    A row with an `utterance_id` is about that utterance alone, and is erased with it.
    """

    name: str
    plain: str
    """Ids, numbers, settings and members' names: nothing that a customer said."""
    derived: str = ""
    """Utterances, lists of them, or what was computed from them. Erasure has a step for each."""
    written: str = ""
    """Names and prose, into which someone may have copied a customer's words or id."""
    blobs: str = ""
    """Those of the columns that hold megabytes."""
    lasting: str = "true"
    """The rows that belong in an archive."""

    @property
    def columns(self) -> list[str]:
        return f"{self.plain} {self.derived} {self.written}".split()


_HISTORY = "origin added_in removed_in"
_SIGNED = "author created_at"

# Each comes after those that its foreign keys point to.
TABLES = (
    Table("counters", "kind last_id"),
    Table("files", "id size digest expires_at", derived="name", lasting="expires_at IS NULL"),
    Table(
        "file_chunks",
        "file_id position",
        derived="data",
        blobs="data",
        lasting="""file_id = ANY(ARRAY(
            SELECT id FROM files WHERE project_id = %(project)s AND expires_at IS NULL
        ))""",
    ),
    Table(
        "imports",
        "id digest layout skipped created_at",
        derived="rows other_turns conversations",
        written="name options",
    ),
    Table(
        "utterances",
        "id import_id source_row conversation_id position is_customer",
        derived="speaker external_id label_cell text columns",
    ),
    Table("rule_sets", f"version digest language edited {_SIGNED}", written="rules"),
    Table(
        "changes",
        f"revision kind effect type_ids undoes undone_by request_key request_digest {_SIGNED}",
        written="summary",
    ),
    Table("types", f"id parent_id since {_HISTORY}", written="name description"),
    Table("labels", f"utterance_id type_id verdict source {_HISTORY}"),
    Table("annotations", f"utterance_id dependent spans {_HISTORY}"),
    Table("metarules", f"version {_SIGNED}", written="rules"),
    Table("audits", f"id population {_SIGNED}", derived="utterance_ids"),
    Table(
        "reductions",
        "id rule_version encoder last_utterance_id created_at",
        derived="utterances distinct_texts after_normalization after_entities families",
    ),
    Table(
        "families", "id reduction_id", derived="key vector_key size representative_id text terms"
    ),
    Table(
        "members",
        "reduction_id utterance_id family_id conversation_id",
        derived="text_key normalized_key generalized_key",
    ),
    Table("vector_chunks", "id encoder", derived="keys vectors", blobs="keys vectors"),
    Table("trees", "id reduction_id last_utterance_id settings built_on", derived="file_id"),
    Table(
        "clusterings", "id tree_id job_id settings created_at", derived="reduction conversations"
    ),
    Table(
        "clusters",
        "id clustering_id other small_talk",
        derived="name utterances conversations families family_ids example_ids",
    ),
    Table(
        "model_versions",
        "version settings rule_version encoder label_revision last_utterance_id last_audit_id"
        " multi_label utterances threshold decision_threshold always_typed model_file"
        f" held_out_file {_SIGNED}",
        written="types",
    ),
    Table("promotions", f"id version earlier {_SIGNED}"),
    Table("evaluations", "id version file_digest created_at", written="file_name report"),
    Table(
        "test_rows",
        "evaluation_id position count truth predicted correct truth_probability rival"
        " rival_probability suspect_rank suspect",
        derived="key",
        written="text",
    ),
    Table("guides", f"version revision multi_label {_SIGNED}", written="title introduction note"),
    Table(
        "guide_entries",
        "version type_id position parent_id share",
        written="name description guidance rivals",
    ),
    Table(
        "guide_quotes",
        "version type_id position role utterance_id types rival_id start stop",
        written="note",
    ),
    Table("guide_notes", "type_id rival_id id hidden replaces author", written="text"),
    Table("guide_choices", "utterance_id shown near_miss_of settled_in author", written="note"),
    Table(
        "batches",
        f"id state overlap overlap_share clones mask lease_seconds {_SIGNED}",
        written="name",
    ),
    Table(
        "seats",
        "utterance_id number batch_id position labeller lease_until answered_at types"
        " guide_version request_keys settled_in",
    ),
    Table(
        "discoveries",
        "id version imports earlier_imports utterances declined uncovered earlier_utterances"
        f" earlier_declined_share trends {_SIGNED}",
    ),
    Table(
        "discovery_groups",
        "id discovery_id small_talk declined_share nearest_type_id",
        derived="name utterance_ids example_ids",
    ),
    Table("erasures", f"id utterances other_turns conversations versions {_SIGNED}"),
)

PROJECT_COLUMNS = ("multi_label", "revision", "mask_imports", "pseudonym_key")
"""What an archive keeps of the project's own row. Whoever restores it gives it a name."""
