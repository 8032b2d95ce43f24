"""Settings, from the environment. docs/operations.md lists the variables."""

import socket
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from portal.home import SQLITE_FILE, home, home_path, stored_secret_key
from portal.look import UNFOLD  # noqa: F401

django_stubs_ext.monkeypatch()
env = environ.Env()
PACKAGE = Path(__file__).resolve().parent
# A wheel keeps the templates and static files inside this package; a checkout keeps them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DEBUG = env.bool("VOICEPROOF_DEBUG", False)
SECRET_KEY = env.str("VOICEPROOF_SECRET_KEY", "") or stored_secret_key()
SECRET_KEY_FALLBACKS = env.list("VOICEPROOF_OLD_SECRET_KEYS", default=[])
PORTAL_URL = env.str("VOICEPROOF_URL", "").rstrip("/")
if PORTAL_URL and not PORTAL_URL.startswith(("http://", "https://")):
    raise ImproperlyConfigured("VOICEPROOF_URL must be a full address, like https://voiceproof.example.com.")
# Where links in alerts lead when there is no public address. `serve` and `demo` set it for their workers.
LOCAL_URL = env.str("VOICEPROOF_LOCAL_URL", "http://127.0.0.1:8000")
WORKER_HOST = env.str("VOICEPROOF_WORKER_HOST", "127.0.0.1")
WORKER_HOST = socket.gethostname() if WORKER_HOST == "auto" else WORKER_HOST
JUDGE_CONCURRENCY = env.int("VOICEPROOF_JUDGE_CONCURRENCY", 50)
RECORDING_HOSTS = [host.strip().lower() for host in env.list("VOICEPROOF_RECORDING_HOSTS", default=["public"])]
REDIS_URL = env.str("REDIS_URL", "")
METRICS_TOKEN = env.str("VOICEPROOF_METRICS_TOKEN", "")
PROXIES = env.str("VOICEPROOF_PROXIES", "127.0.0.1,::1")
OIDC_ISSUER = env.str("VOICEPROOF_OIDC_ISSUER", "")
OIDC_CLIENT_ID = env.str("VOICEPROOF_OIDC_CLIENT_ID") if OIDC_ISSUER else ""
OIDC_CLIENT_SECRET = env.str("VOICEPROOF_OIDC_CLIENT_SECRET", "")
OIDC_NAME_CLAIM = env.str("VOICEPROOF_OIDC_NAME_CLAIM", "email")

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(PORTAL_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [PORTAL_URL] if PORTAL_URL else []
IS_HTTPS = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PORTAL_URL.startswith("https:")
SECURE_HSTS_SECONDS = 365 * 86_400 if IS_HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = True
# Asking browsers to preload HSTS is a promise that only the domain's owner can make.
SILENCED_SYSTEM_CHECKS = ["security.W021"]
SESSION_COOKIE_NAME = "voiceproof_session"
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

database_url = env.str("DATABASE_URL", "")
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(database_url)
    if database_url
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": home() / SQLITE_FILE}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if str(DATABASES["default"].get("ENGINE")).endswith("sqlite3"):
    # Without IMMEDIATE, a reader that turns writer fails at once instead of waiting its turn.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 15,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
    }
else:
    DATABASES["default"]["OPTIONS"] = {"connect_timeout": 5, **DATABASES["default"].get("OPTIONS", {})}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    "portal.apps.PortalAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "scenarios_app",
    "evaluations",
    *(["django_rq"] if REDIS_URL else []),
]
MIDDLEWARE = [
    "portal.middleware.machines.middleware",
    "django.middleware.security.SecurityMiddleware",
    "portal.middleware.content_policy.middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "portal.middleware.limits.middleware",
    "portal.middleware.teams.middleware",
    "portal.middleware.stamping.middleware",
    "portal.middleware.presses.middleware",
    "portal.middleware.auditing.middleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "portal.urls"
WSGI_APPLICATION = "portal.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [f"evaluations.templatetags.{name}" for name in ("figures", "calibration", "workers")],
        },
    }
]
# No address leads here: audio is served only by views that check who is asking.
MEDIA_ROOT = env.str("VOICEPROOF_AUDIO_FOLDER", "") or home_path() / "audio"
if bucket := env.str("VOICEPROOF_S3_BUCKET", ""):
    if not find_spec("storages"):
        raise ImproperlyConfigured('VOICEPROOF_S3_BUCKET needs the "s3" extra: pip install ".[s3]".')
    # The address, region and keys come from boto3's own variables.
    in_bucket = {"bucket_name": bucket.partition("/")[0], "location": bucket.partition("/")[2]}
    STORAGES = {
        **global_settings.STORAGES,
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": in_bucket},
    }
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
STATIC_URL = "static/"
# The API's page is served from here and not from a CDN. Installing ninja as an app would slow every command's start.
STATICFILES_DIRS = [ASSETS / "static", Path(str(getattr(find_spec("ninja"), "origin", ""))).with_name("static")]
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
PASSWORD_RESET_TIMEOUT = 86_400
# By name and address together, so that a stranger cannot lock someone out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "portal.passwords.account_name"
AXES_FAILURE_LIMIT, AXES_COOLOFF_TIME = 10, timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_VERBOSE = AXES_ENABLE_ADMIN = False
AXES_LOCKOUT_TEMPLATE = "voiceproof/account/locked.html"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
TIME_ZONE = env.str("VOICEPROOF_TIME_ZONE", "UTC")
USE_I18N = False
FORMAT_MODULE_PATH = "portal.formats"

RQ = {"WORKER_CLASS": "evaluations.jobs.rq_worker.RqWorker", "COMMIT_MODE": "auto"}
RQ_SHOW_ADMIN_LINK = False
# In order of priority. Jobs keep their own deadlines, so RQ's is off.
RQ_QUEUES = {
    name: {
        "URL": REDIS_URL,
        "DEFAULT_TIMEOUT": -1,
        "SERIALIZER": "rq.serializers.JSONSerializer",
        "REDIS_CLIENT_KWARGS": {"socket_connect_timeout": 3},
    }
    for name in ("calls", "scoring", "quick", "default")
}

LOG_LEVEL = env.str("VOICEPROOF_LOG_LEVEL", "WARNING").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"ours": {"()": "portal.logs.formatter", "style": env.str("VOICEPROOF_LOG_FORMAT", "plain").lower()}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "ours"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},  # it would log mistyped user names, which are often passwords
        # Libraries stay at WARNING: below it, they log addresses and headers.
        **{name: {"level": LOG_LEVEL} for name in ("portal", "evaluations", "scenarios_app")},
    },
}
