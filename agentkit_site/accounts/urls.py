from django.contrib.auth.views import LogoutView
from django.urls import path

from agentkit_site.accounts import entering, own, passwords, sso

urlpatterns = [
    path("login", passwords.SignIn.as_view(), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
    path("password", passwords.change, name="password_change"),
    path("password/done", passwords.changed, name="password_change_done"),
    path("password/forgotten", passwords.ask_for_reset, name="password_reset"),
    path("reset/<uidb64>/<token>", passwords.Reset.as_view(), name="password_reset_confirm"),
    path("claim/<token>", entering.claim_server, name="claim"),
    path("invitation/<token>", entering.accept_invitation, name="invitation"),
    path("signup", entering.sign_up, name="signup"),
    path("sso/callback", sso.finish, name="sso-callback"),
    path("sso/<int:provider_id>", sso.begin, name="sso"),
    path("account", own.page, name="account"),
    path("account/delete", own.delete, name="account-delete"),
    path("account/tokens/<int:token_id>/revoke", own.revoke, name="token-revoke"),
    path("account/identities/<int:identity_id>/remove", own.disconnect, name="identity-remove"),
]
