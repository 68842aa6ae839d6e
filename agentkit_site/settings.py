"""Settings come from the environment, or from `.env` in the working folder."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONCE, NONE, SELF

from agentkit_site.assets import fingerprint
from agentkit_site.datadir import secret_key

django_stubs_ext.monkeypatch()  # lets `ModelAdmin[Run]` and the like be written at run time

env = environ.Env()
env.read_env(Path(".env"))

PACKAGE_DIR = Path(__file__).parent
# The wheel carries `templates/` and `static/` inside this package.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "static").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.str("AGENTKIT_DATA_DIR", "") or "~/.agentkit").expanduser().resolve()

OPENAI_BASE_URL = env.str("OPENAI_BASE_URL", "")
OPENAI_API_KEY = env.str("OPENAI_API_KEY", "")
DEFAULT_MODEL = env.str("AGENTKIT_MODEL", "")
EMBEDDING_MODEL = env.str("AGENTKIT_EMBEDDING_MODEL", "")
CONTEXT_SIZE = env.int("AGENTKIT_CONTEXT_SIZE", 0)
STALL_SECONDS = env.float("AGENTKIT_STALL_SECONDS", 30)
# Half of the CPUs are usually hyper-threads or efficiency cores, which only slow llama.cpp down.
LOCAL_THREADS = env.int("AGENTKIT_LOCAL_THREADS", max(1, (os.cpu_count() or 1) // 2))
REDIS_URL = env.str("REDIS_URL", "")
MAX_ACTIVE_RUNS = env.int("AGENTKIT_MAX_ACTIVE_RUNS", 1000)
MAX_RUNS_PER_USER = env.int("AGENTKIT_MAX_RUNS_PER_USER", 20)
# Each of these overrides the set-up page's field of that name.
WEB = {
    name: value
    for name in (
        *("search", "searxng_url", "tavily_key", "brave_key", "baidu_key"),
        *("web_reach", "web_hosts"),
    )
    if (value := env.str(f"AGENTKIT_{name.upper()}", ""))
}
SEARCH_RELAY = env.str("AGENTKIT_SEARCH_RELAY", "")
CHROMIUM = env.str("AGENTKIT_CHROMIUM", "")
BROWSER_SANDBOX = env.bool("AGENTKIT_BROWSER_SANDBOX", True)
MAX_BROWSERS = env.int("AGENTKIT_MAX_BROWSERS", 4)
DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 2**20
TASK_NETWORK = env.bool("AGENTKIT_TASK_NETWORK", False)
TASK_INSTALL_ENV = env.dict("AGENTKIT_TASK_INSTALL_ENV", default={})
MAX_FILE_SIZE = 50 * 2**20
MAX_IMPORT_SIZE = 256 * 2**20

DEBUG = False
SECRET_KEY = secret_key(DATA_DIR)
NAMED_HOSTS = env.list("AGENTKIT_ALLOWED_HOSTS", default=[])
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *NAMED_HOSTS]
# Cookies ignore ports, so Django's default names would clash with other apps on localhost.
SESSION_COOKIE_NAME = "agentkit_session"
CSRF_COOKIE_NAME = "agentkit_csrf"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF, NONCE],
        "style-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "frame-ancestors": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
    }
}

INSTALLED_APPS = [
    "agentkit_site",
    "agentkit_site.accounts",
    "agentkit_site.console",
    "agentkit_site.userdata",
    "chat",
    "chat.assistants",
    "chat.audit",
    "chat.budgets",
    "chat.compatible",
    "chat.documents",
    "chat.extensions",
    "chat.memory",
    "chat.rights",
    "chat.skills",
    "chat.web",
    "chat.webhooks",
    "experts",
    "experts.pipelines",
    "experts.tasks",
    "bitable",
    "bitable.diagnosis",
    "agentkit_site.console.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
]
# A setting, since the processes that compute large tables load few apps. See docs/extending.md.
FORMULA_MODULES: list[str] = []
MIDDLEWARE = [
    "agentkit_site.middleware.Security",
    "agentkit_site.middleware.ContentSecurityPolicy",
    "agentkit_site.middleware.Session",
    "agentkit_site.middleware.Locale",
    "agentkit_site.middleware.Common",
    "agentkit_site.middleware.Csrf",
    "agentkit_site.middleware.Authentication",
    "agentkit_site.middleware.Messages",
    "agentkit_site.middleware.FrameOptions",
]
ROOT_URLCONF = "agentkit_site.urls"
APPEND_SLASH = False

if DATABASE_URL := env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db_url_config(DATABASE_URL)}
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "db.sqlite3"}
    }
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # IMMEDIATE: a transaction that reads and then writes waits its turn instead of failing.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    DATABASES["default"]["OPTIONS"] = {
        "pool": {"min_size": 2, "max_size": 12, "timeout": 5, "reconnect_timeout": 1},
        # A process that freezes or is cut off must not keep its row locks, nor wait for ever.
        "options": "-c idle_in_transaction_session_timeout=5s -c tcp_user_timeout=10s",
        "connect_timeout": 5,
        "tcp_user_timeout": 10_000,
        "keepalives_idle": 5,
        "keepalives_interval": 2,
        **DATABASES["default"].get("OPTIONS", {}),
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

if REDIS_URL:
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [REDIS_URL], "prefix": "agentkit"},
        }
    }

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
LOGIN_URL = "/login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "/login"

# The address that people know this server by, for links that leave it.
PUBLIC_URL = env.str("AGENTKIT_PUBLIC_URL", "").rstrip("/")
if public_host := urlsplit(PUBLIC_URL).hostname:
    NAMED_HOSTS.append(f"[{public_host}]" if ":" in public_host else public_host)
    ALLOWED_HOSTS.append(NAMED_HOSTS[-1])
HTTPS = PUBLIC_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
SECURE_HSTS_SECONDS = 365 * 24 * 3600 * HTTPS
TRUSTED_PROXIES = env.list("AGENTKIT_TRUSTED_PROXIES", default=[]) or ["127.0.0.1", "::1"] * HTTPS
# HSTS for subdomains, and in browsers' preload lists, would bind sites that are not this one.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
if EMAIL_URL := env.str("EMAIL_URL", ""):
    vars().update(env.email_url_config(EMAIL_URL))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or "AgentKit <agentkit@localhost>"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "agentkit_site.accounts.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "chat.api.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "AgentKit",
    "VERSION": "0.2.0",
    "OAS_VERSION": "3.1.0",
    # Choices stay in their fields: unrelated ones share names such as `role` and `kind`.
    "POSTPROCESSING_HOOKS": [],
}

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Installed, they are the first app's. Found twice, one would extend its own copy.
        "DIRS": [] if ASSETS_DIR == PACKAGE_DIR else [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = f"/static/{fingerprint(ASSETS_DIR / 'static')}/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
# Named, because the admin's scripts read no other app's catalogue.
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
LANGUAGE_COOKIE_NAME = "agentkit_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_SAMESITE = "Lax"
LANGUAGE_COOKIE_SECURE = HTTPS
TIME_ZONE = env.str("AGENTKIT_TIME_ZONE", "") or "UTC"

# The signals for which an OTLP receiver is named, by OpenTelemetry's own variables.
TELEMETRY = [
    signal
    for signal in ("TRACES", "METRICS")
    if any(env.str(f"OTEL_EXPORTER_OTLP{part}_ENDPOINT", "") for part in ("", f"_{signal}"))
]
LOG_FORMAT = "json" if env.str("AGENTKIT_LOG_FORMAT", "").lower() == "json" else "plain"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {"class": "agentkit_site.telemetry.logs.JsonFormatter"},
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "chat.watching": {"level": "INFO" if LOG_FORMAT == "json" else "WARNING"},
    },
}
