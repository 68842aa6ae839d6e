import hashlib
import secrets
from datetime import datetime, timedelta

from django.contrib.auth.models import AbstractUser, Group
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from chat.vault import seal, unseal

INVITATION_LIFE = timedelta(days=7)


class User(AbstractUser):
    """`email` was typed by an admin or verified by a provider, never by the user."""


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def groups_to_join(related_name: str) -> "models.ManyToManyField[Group, models.Model]":
    return models.ManyToManyField(
        Group,
        blank=True,
        related_name=related_name,
        verbose_name=_("groups"),
        help_text=_("A new account joins these."),
    )


class ApiToken(models.Model):
    """Only a digest is kept, so a token can be shown just once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens", verbose_name=_("user"))
    name = models.CharField(_("name"), max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField(_("starts with"), max_length=12, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    last_used_at = models.DateTimeField(_("last used"), null=True, editable=False)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name or f"{self.prefix}…"

    @classmethod
    def issue(cls, user: User, name: str = "", days: int | None = None) -> str:
        secret = f"ak_{secrets.token_urlsafe(32)}"
        expires_at = timezone.now() + timedelta(days=days) if days else None
        cls.objects.create(
            user=user, name=name, digest=digest(secret), prefix=secret[:9], expires_at=expires_at
        )
        return secret

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


def invitation_end() -> datetime:
    return timezone.now() + INVITATION_LIFE


class Invitation(models.Model):
    """As with a token, only a digest of its link is kept."""

    name = models.CharField(
        _("for whom"), max_length=150, blank=True, help_text=_("A note for admins.")
    )
    email = models.EmailField(
        _("email address"), blank=True, help_text=_("It becomes the account's address.")
    )
    groups = groups_to_join("invitations")
    as_admin = models.BooleanField(_("make them an admin"), default=False)
    expires_at = models.DateTimeField(_("expires"), default=invitation_end)
    digest = models.CharField(max_length=64, db_index=True, editable=False)
    invited_by = models.ForeignKey(
        User, models.CASCADE, related_name="+", editable=False, verbose_name=_("invited by")
    )
    accepted_at = models.DateTimeField(_("accepted"), null=True, editable=False)

    class Meta:
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")

    def __str__(self) -> str:
        return self.name or self.email or f"#{self.pk}"


class SignUp(models.Model):
    """There is at most one. Without it, sign-up is closed."""

    class Door(models.TextChoices):
        CLOSED = "closed", _("Closed: by invitation only")
        APPROVED = "approved", _("Anyone may ask, and an admin activates the account")
        OPEN = "open", _("Open to anyone who can reach this server")

    door = models.CharField(_("sign-up"), max_length=10, choices=Door, default=Door.CLOSED)
    groups = groups_to_join("+")

    class Meta:
        verbose_name = verbose_name_plural = _("sign-up")

    def __str__(self) -> str:
        return self.get_door_display()

    @classmethod
    def if_open(cls) -> "SignUp | None":
        return cls.objects.exclude(door=cls.Door.CLOSED).first()


class SignInProvider(models.Model):
    name = models.CharField(
        _("name"), max_length=60, unique=True, help_text=_("Shown on the sign-in button.")
    )
    issuer = models.CharField(
        _("issuer"),
        max_length=300,
        help_text=_("For example https://accounts.google.com or https://HOST/realms/REALM."),
    )
    client_id = models.CharField(_("client id"), max_length=300)
    sealed_secret = models.TextField(editable=False, default="")
    enabled = models.BooleanField(_("switched on"), default=True)
    domains = models.CharField(
        _("email domains"),
        max_length=1000,
        blank=True,
        help_text=_(
            "Whoever has a verified address at one of these gets an account without an "
            "invitation. Separate them with commas."
        ),
    )
    admits_anyone = models.BooleanField(
        _("give everyone an account"),
        default=False,
        help_text=_("Only for a provider that signs in nobody but your own people."),
    )
    links_by_email = models.BooleanField(
        _("match accounts by verified address"),
        default=False,
        help_text=_(
            "The provider can then open any account that has an email address, except an "
            "admin's. Otherwise people connect it themselves, on their account page."
        ),
    )
    groups = groups_to_join("+")

    class Meta:
        verbose_name = _("single sign-on provider")
        verbose_name_plural = _("single sign-on")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def secret(self) -> str:
        return unseal(self.sealed_secret) if self.sealed_secret else ""

    @secret.setter
    def secret(self, secret: str) -> None:
        self.sealed_secret = seal(secret) if secret else ""


class Identity(models.Model):
    """A subject means something only at the issuer that gave it."""

    user = models.ForeignKey(
        User, models.CASCADE, related_name="identities", verbose_name=_("user")
    )
    issuer = models.CharField(_("issuer"), max_length=300)
    subject = models.CharField(_("subject"), max_length=255)

    class Meta:
        verbose_name = _("connected identity")
        verbose_name_plural = _("connected identities")
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_an_identity")
        ]

    def __str__(self) -> str:
        return self.subject


class Departure(models.Model):
    """Of somebody who deleted their own account. A new one would have unused limits."""

    digest = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest

    @staticmethod
    def digest_of(*names: str) -> str:
        return salted_hmac("departure", repr(names), algorithm="sha256").hexdigest()


class Attempt(models.Model):
    """A try that counts towards a rate limit."""

    class Purpose(models.TextChoices):
        SIGN_IN = "sign-in", _("Wrong password")
        RESET = "reset", _("Password reset")
        SIGN_UP = "sign-up", _("Sign-up")

    purpose = models.CharField(_("kind"), max_length=10, choices=Purpose)
    name = models.CharField(_("account"), max_length=254, db_index=True)
    address = models.CharField(_("IP address"), max_length=64, db_index=True)
    at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)

    class Meta:
        verbose_name = _("recent attempt")
        verbose_name_plural = _("recent attempts")

    def __str__(self) -> str:
        return f"{self.name} {self.address}"
