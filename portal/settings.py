"""Settings, from the environment. docs/operations.md lists the variables."""

from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from portal.defaults import DEFAULT_JUDGE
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
# Where links in alerts lead when there is no public address. `serve` and `demo` set it for their workers.
LOCAL_URL = env.str("VOICEPROOF_LOCAL_URL", "http://127.0.0.1:8000")
WORKER_HOST = env.str("VOICEPROOF_WORKER_HOST", "127.0.0.1")
CALLER_MODEL = env.str("VOICEPROOF_CALLER_MODEL", "claude-sonnet-5-6")
JUDGE_MODEL = env.str("VOICEPROOF_JUDGE_MODEL", "") or DEFAULT_JUDGE
JUDGE_CONCURRENCY = env.int("VOICEPROOF_JUDGE_CONCURRENCY", 50)
RECORDING_HOSTS = [host.strip().lower() for host in env.list("VOICEPROOF_RECORDING_HOSTS", default=["public"])]
REDIS_URL = env.str("REDIS_URL", "")

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(PORTAL_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [PORTAL_URL] if PORTAL_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PORTAL_URL.startswith("https:")
SESSION_COOKIE_NAME = "voiceproof_session"
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

database_url = env.str("DATABASE_URL", "")
DATABASES = {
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
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    "portal.apps.PortalAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "scenarios_app",
    "evaluations",
    *(["django_rq"] if REDIS_URL else []),
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "scenarios_app.teams.team_middleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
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
            "builtins": ["evaluations.templatetags.figures", "evaluations.templatetags.calibration"],
        },
    }
]
# No address leads here: audio is served only by views that check who is asking.
MEDIA_ROOT = env.str("VOICEPROOF_AUDIO_FOLDER", "") or home_path() / "audio"
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
STATIC_URL = "static/"
# The API's page is served from here and not from a CDN. Installing ninja as an app would slow every command's start.
STATICFILES_DIRS = [ASSETS / "static", Path(str(getattr(find_spec("ninja"), "origin", ""))).with_name("static")]
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "admin:index"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
TIME_ZONE = env.str("VOICEPROOF_TIME_ZONE", "UTC")
USE_I18N = False
FORMAT_MODULE_PATH = "portal.formats"

RQ = {"WORKER_CLASS": "evaluations.queueing.rq_worker.RqWorker", "COMMIT_MODE": "auto"}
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

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
