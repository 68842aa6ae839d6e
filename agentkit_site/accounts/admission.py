"""Which account, if any, is that of a person whom a provider has signed in."""

import itertools
import re

from django.db import transaction
from django.utils.translation import gettext as _
from pydantic import Field

from agentkit_site.accounts import invitations
from agentkit_site.accounts.models import Departure, Identity, Invitation, SignInProvider, User
from chat.audit.log import record
from chat.protocol import Shape


class Claims(Shape):
    sub: str = Field(min_length=1, max_length=255, pattern=r"^[^\x00]+$")
    email: str | None = Field(default=None, max_length=254)
    email_verified: bool | None = None
    preferred_username: str | None = None

    @property
    def verified_email(self) -> str:
        """Beyond ASCII, case folding could make one address pass for another."""
        address = self.email or ""
        is_plain = re.fullmatch(r"[!-?A-~]+@[!-?A-~]+", address)
        return address.lower() if self.email_verified and is_plain else ""


class TurnedAway(Exception):
    """Its text is for the person."""


def connect(user: User, provider: SignInProvider, claims: Claims) -> None:
    identity, is_new = Identity.objects.get_or_create(
        issuer=provider.issuer, subject=claims.sub, defaults={"user": user}
    )
    if identity.user_id != user.pk:
        raise TurnedAway(_("That identity is already connected to another account."))
    if is_new:
        record(user, "add", identity, provider.name)


@transaction.atomic
def admit(provider: SignInProvider, claims: Claims, invitation: Invitation | None) -> User:
    known = User.objects.filter(identities__issuer=provider.issuer, identities__subject=claims.sub)
    user = known.first() or by_email(provider, claims) or enrol(provider, claims, invitation)
    if not user.is_active:
        raise TurnedAway(_("Your account has been deactivated."))
    connect(user, provider, claims)
    return user


def by_email(provider: SignInProvider, claims: Claims) -> User | None:
    address = claims.verified_email
    if not address or not (owners := list(User.objects.filter(email__iexact=address))):
        return None
    # An address can pass to a successor, who has another subject.
    is_taken = owners[0].identities.filter(issuer=provider.issuer).exists()
    if provider.links_by_email and len(owners) == 1 and not (owners[0].is_staff or is_taken):
        return owners[0]
    message = _(
        "An account with your email address exists. Sign in with its password, "
        "then connect %(provider)s on your account page."
    )
    raise TurnedAway(message % {"provider": provider.name})


def enrol(provider: SignInProvider, claims: Claims, invitation: Invitation | None) -> User:
    address = claims.verified_email
    user = User(username=free_name(claims), email=address)
    user.set_unusable_password()
    if address and not invitation:
        # An admin's account is made by the link alone.
        invitation = invitations.pending().filter(email__iexact=address, as_admin=False).first()
    if not (invitation and invitations.accept(invitation, user)):
        if not (provider.admits_anyone or address.partition("@")[2] in domains(provider.domains)):
            raise TurnedAway(_("You have no account here. Ask an admin for an invitation."))
        marks = Departure.digest_of(provider.issuer, claims.sub), Departure.digest_of(address)
        if Departure.objects.filter(digest__in=marks).exists():
            raise TurnedAway(_("You deleted your account lately. Ask an admin for an invitation."))
        user.save()
    user.groups.add(*provider.groups.all())
    return user


def domains(text: str) -> list[str]:
    return re.findall(r"[^\s,;@]+", text.lower())


def free_name(claims: Claims) -> str:
    wished = (claims.preferred_username or claims.email or "").partition("@")[0]
    stem = re.sub(r"[^\w.+-]", "", User.normalize_username(wished))[:100] or "user"
    names = itertools.chain([stem], (f"{stem}{number}" for number in itertools.count(2)))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())
