"""Every error that a user can meet, under a code that stays the same."""

from django.utils.translation import gettext_lazy as _
from pydantic import JsonValue

MESSAGES = {
    "invalid_json": (400, _("The request body is not valid JSON.")),
    "invalid_request": (400, _("The request is not valid.")),
    "no_provider": (400, _("No model is set up yet. An admin can add one on the set-up page.")),
    "unknown_model": (400, _("That model is not available on this server.")),
    "unknown_mode": (400, _("That mode is not available on this server.")),
    "unauthenticated": (401, _("Sign in, or send a valid API token.")),
    "forbidden": (403, _("That is not allowed. Reload the page and try again.")),
    "not_permitted": (403, _("Your groups may not use this model. An admin can change that.")),
    "not_found": (404, _("Not found.")),
    "method_not_allowed": (405, _("This address does not take that method.")),
    "conversation_busy": (409, _("This conversation has a run in progress. Wait, or stop it.")),
    "run_finished": (409, _("This run has already ended.")),
    "cancelled": (409, _("The run was stopped.")),
    "already_decided": (409, _("This approval has already been answered the other way.")),
    "idempotency_conflict": (409, _("That Idempotency-Key was used for a different request.")),
    "too_large": (413, _("That is too large: a message can be 2 MiB, and a file 50 MiB.")),
    "unsupported_media_type": (415, _("This address does not take that content type.")),
    "busy": (429, _("Too many runs are going at once. Try again in a moment.")),
    "internal_error": (500, _("Something went wrong on the server. Its log has the details.")),
    "storage_unavailable": (503, _("The server cannot reach its database. Try again shortly.")),
    "storage_full": (507, _("The server's disk is full, so nothing was saved.")),
    "key_unreadable": (
        400,
        _("The provider's key was saved under another secret key. An admin must enter it again."),
    ),
    "provider_auth": (502, _("The provider did not accept the API key. An admin can change it.")),
    "provider_billing": (502, _("The provider says that the account is out of credit.")),
    "provider_rate_limited": (502, _("The provider is limiting requests. Try again in a moment.")),
    "provider_unavailable": (502, _("The provider is down or cannot be reached.")),
    "provider_refused": (502, _("The provider refused the request. The server's log says why.")),
    "provider_cut": (502, _("The model's reply broke off before its end.")),
    "truncated": (502, _("The model's answer was cut off before its end.")),
    "budget": (502, _("A limit on tokens or cost was reached before the work was done.")),
    "empty_fallback": (
        502,
        _("The model gave an empty reply. Try again, or rephrase the message."),
    ),
    "provider_stalled": (502, _("The model stopped responding.")),
    "model_not_found": (502, _("The provider does not know this model, or the URL is wrong.")),
    "context_overflow": (
        502,
        _("The message is too long for this model. Shorten it, or attach it as a file."),
    ),
    "bad_project": (400, _("The project must be a zip or tar archive.")),
    "no_git": (503, _("Tasks need git 2.38 or later on the server.")),
    "task_failed": (422, _("A task failed, so the work is not complete.")),
    "checks_failed": (422, _("The checks still fail.")),
    "result_rejected": (422, _("The result was rejected, and no iterations are left.")),
    "journal_mismatch": (
        500,
        _("Another version began this run, so it cannot go on. Check what it has already done."),
    ),
    "run_abandoned": (500, _("This run was interrupted again and again, and has been given up.")),
}


def explain(code: str) -> str:
    return str(MESSAGES[code][1])


class Refusal(Exception):
    """An error for the caller. `message` takes the place of the code's usual one.

    `details` are for programs, such as the position of a syntax error.
    """

    def __init__(self, code: str, message: str = "", **details: JsonValue) -> None:
        super().__init__(code)
        self.details = details
        self.code, self.status, self.message = code, MESSAGES[code][0], message or explain(code)
