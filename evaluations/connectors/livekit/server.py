"""A LiveKit server's tokens, and the two calls of its API that we need."""

import logging
from datetime import timedelta
from urllib.parse import urlsplit

from livekit import api

from evaluations.connectors.livekit.settings import RoomSettings
from evaluations.net.outage import Outage
from evaluations.net.outbound import Http
from scenarios_app.spec.base import Row

CALLER = "voiceproof-caller"
TOKEN_LIFE = timedelta(minutes=10)  # it is needed only to join
SECONDS = 10
LINGER_SECONDS = 10
logger = logging.getLogger(__name__)


class Server:
    def __init__(self, settings: RoomSettings, http: Http) -> None:
        self.settings, self._http = settings, http

    async def check_key(self) -> None:
        await self._call("ListRooms", {"names": [CALLER]}, api.VideoGrants(room_list=True))

    def token_to_join(self, room: str, metadata: str) -> str:
        """Joining makes the room and dispatches this agent alone.

        A room that was made first would also be joined by any agent that takes every room, and would know of no test.
        """
        dispatch = api.RoomAgentDispatch(agent_name=self.settings.dispatch_name or "", metadata=metadata)
        configuration = api.RoomConfiguration(
            agents=[dispatch], empty_timeout=LINGER_SECONDS, departure_timeout=LINGER_SECONDS
        )
        token = self._token(api.VideoGrants(room_join=True, room=room))
        return token.with_identity(CALLER).with_room_config(configuration).to_jwt()

    async def delete_room(self, room: str) -> None:
        try:
            await self._call("DeleteRoom", {"room": room}, api.VideoGrants(room_create=True))
        except Outage as outage:  # the agent may have deleted it, and the server drops an empty room by itself
            logger.info("The room %s was not deleted. %s", room, outage.message)

    def _token(self, grants: api.VideoGrants) -> api.AccessToken:
        token = api.AccessToken(self.settings.key_id, self.settings.api_secret)
        return token.with_ttl(TOKEN_LIFE).with_grants(grants)

    async def _call(self, method: str, body: Row, grants: api.VideoGrants) -> None:
        """By our own client, which follows no redirect and keeps to the rules on addresses."""
        address = urlsplit(self.settings.url)
        base = f"{address.scheme.replace('ws', 'http')}://{address.netloc}{address.path.rstrip('/')}"
        await self._http.json(f"{base}/twirp/livekit.RoomService/{method}", body, self._token(grants).to_jwt(), SECONDS)
