from django.contrib.admin.apps import SimpleAdminConfig


class PortalAdminConfig(SimpleAdminConfig):
    """The pages are loaded with the URLs, so that commands and workers start without them."""

    default_site = "portal.site.PortalSite"
