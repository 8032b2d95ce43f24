from django.conf import settings
from django.db import models


class Identity(models.Model):
    """Who an account is at an OpenID provider. An email address can pass to someone else, and a subject cannot."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_a_subject"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_subject_an_account"),
        ]

    def __str__(self) -> str:
        return self.subject
