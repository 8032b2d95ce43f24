"""The least that an agent can be. It books one table, and confirms once the booking is stored."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reply(messages):
    last = messages[-1]
    if last["role"] == "caller":  # yours would work these out from last["text"]
        booking = {"name": "Rivera", "date": "2026-10-14", "time": "20:00", "party_size": 7}
        return {"say": "One moment.", "tool_calls": [{"name": "create_reservation", "args": booking}]}
    return {"say": "You're all set for seven." if last["ok"] else "Sorry, that did not work."}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        turn = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply(turn["messages"])).encode())


ThreadingHTTPServer.request_queue_size = 128  # trials connect all at once, and the default of 5 makes them wait
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 9000), Handler).serve_forever()
