"""The tools of the agent in agent.xml. SIPp runs this, and waits for its message."""

import json
import socket
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

tools_url, call_id, port = sys.argv[1:]
address = urlsplit(tools_url)
for tool, arguments in json.loads(Path("tools.json").read_text()).items():
    connection = HTTPConnection(address.netloc)
    connection.request("POST", f"{address.path}/{tool}", json.dumps(arguments))
    connection.getresponse().read()

lines = ["MESSAGE sip:agent SIP/2.0", "Via: SIP/2.0/UDP 127.0.0.1", "From: <sip:tools>;tag=1", "To: <sip:agent>"]
lines += [f"Call-ID: {call_id}", "CSeq: 2 MESSAGE", "Content-Length: 0", "", ""]
with socket.socket(type=socket.SOCK_DGRAM) as sender:
    sender.bind(("127.0.0.1", 0))
    sender.sendto("\r\n".join(lines).encode(), ("127.0.0.1", int(port)))
