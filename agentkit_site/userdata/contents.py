"""What an export holds. Fields are named one by one, so that a new secret cannot slip in."""

from typing import NamedTuple


class Section(NamedTuple):
    model: str
    # The lookup from a row to its user.
    user: str
    fields: str


RUN, TABLE = "run__owner", "table__owner"
SECTIONS = {
    "account": Section("accounts.User", "pk", "username first_name last_name email date_joined"),
    "instructions": Section("memory.Instructions", "owner", "text"),
    "memories": Section("memory.Memory", "owner", "text created_at"),
    "assistants": Section(
        "assistants.Assistant",
        "owner",
        "slug name description prompt model tools collections shared",
    ),
    "experts": Section(
        "experts.OwnExpert", "owner", "slug name description color avatar model persona collections"
    ),
    "panels": Section("experts.SavedPanel", "owner", "name experts rounds"),
    "pipelines": Section("pipelines.Pipeline", "owner", "name source schedule updated_at"),
    "conversations": Section(
        "chat.Conversation", "owner", "title head created_at updated_at pinned_at archived_at"
    ),
    "shared_links": Section(
        "userdata.Share", "conversation__owner", "conversation_id last_id shared_at"
    ),
    "runs": Section(
        "chat.Run",
        "owner",
        "conversation_id mode model content attachments autonomy options status outcome "
        "error_code answer result created_at finished_at",
    ),
    "v1_requests": Section("compatible.Exchange", "owner", "run_id transcript created_at"),
    "feedback": Section("chat.Feedback", RUN, "run_id rating comment created_at"),
    "approvals": Section("chat.Approval", RUN, "run_id key approved note edited created_at"),
    "interventions": Section("chat.Intervention", RUN, "run_id content created_at"),
    "uploads": Section("chat.Upload", "owner", "name size created_at"),
    "collections": Section("documents.Collection", "owner", "name"),
    "documents": Section(
        "documents.Document", "collection__owner", "collection_id name size pages created_at"
    ),
    "passages": Section(
        "documents.Passage", "document__collection__owner", "document_id position page text"
    ),
    "tables": Section("bitable.Table", "owner", "name created_at"),
    "table_views": Section("bitable.View", TABLE, "table_id name filter layout"),
    "table_shares": Section("bitable.Share", TABLE, "table_id user__username role"),
    "api_tokens": Section("accounts.ApiToken", "user", "name created_at expires_at last_used_at"),
    "sign_ins": Section("accounts.Identity", "user", "issuer subject"),
    "webhooks": Section("webhooks.Webhook", "owner", "events active created_at"),
    "usage": Section(
        "budgets.Spend",
        "user",
        "day model calls prompt_tokens completion_tokens cached_tokens unpriced_tokens cost",
    ),
}
# These are written inside the rows of a section.
NESTED = {"chat.Message": "conversations", "chat.Event": "runs", "bitable.Field": "tables"}
# Every other model that reaches a user, by reason.
LEFT_OUT = {
    "The server's own working state": (
        "chat.Step chat.ModelCall web.Citation tasks.CachedPlan pipelines.PipelineRun "
        "bitable.Fill bitable.FillFailure bitable.Change bitable.Origin webhooks.Delivery"
    ),
    "An index or a tally of what is exported": (
        "documents.Shard documents.Vector documents.Sketch console.Activity"
    ),
    "In the trash": "bitable.DeletedRecords",
    "An admin's record": "accounts.Invitation budgets.Limit admin.LogEntry",
}
