"""A stand-in for a W&B server, on loopback. It answers just what logging runs and saving a workspace ask."""

import contextlib
import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    """``runs`` holds what arrived, by run id. A request whose path or query contains ``refused`` gets a 403."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.runs, self.views, self.refused = {}, [], None

    def environment(self, home):
        names = {"WANDB_BASE_URL": self.url, "WANDB_API_KEY": "x" * 40, "WANDB_CONFIG_DIR": str(home)}
        return names | {"NETRC": str(home / "netrc"), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}

    def answer(self, query, variables):
        if "upsertBucket" in query:
            return {"upsertBucket": {"bucket": self._upsert(variables), "inserted": True}}
        if "RunResumeStatus" in query:
            run = self.runs.get(variables["name"])
            state = {"config": "{}", "summaryMetrics": "{}", "historyTail": "[]", "eventsTail": "[]"}
            counts = dict.fromkeys(("historyLineCount", "eventsLineCount", "logLineCount"), 0)
            bucket = run and {"id": run["name"], "name": run["name"], "wandbConfig": '{"t": 1}', **state, **counts}
            return {"model": {"bucket": bucket}}
        if "createRunFiles" in query:
            files = [{"name": name, "uploadUrl": f"{self.url}/upload"} for name in variables["files"]]
            return {"createRunFiles": {"runID": variables["run"], "uploadHeaders": [], "files": files}}
        if "createArtifact(" in query:
            artifact = {"id": "a", "state": "COMMITTED", "artifactSequence": {"latestArtifact": None}}
            return {"createArtifact": {"artifact": artifact}}
        if "ArtifactType" in query:
            return {"project": None}
        if "upsertView" in query:
            self.views.append(variables)
            return {"upsertView": {"view": {"id": "v", "name": variables["name"]}, "inserted": True}}
        return {"viewer": {"id": "u", "entity": "someone", "username": "someone", "flags": "{}"}, "serverInfo": {}}

    def _upsert(self, variables):
        run_id = variables.get("name") or variables["id"]
        run = self.runs.setdefault(run_id, {"history": []})
        run.update({name: value for name, value in variables.items() if value is not None})
        project = {"name": run["project"], "entity": {"name": "someone"}}
        return {"id": run_id, "name": run_id, "displayName": run.get("displayName"), "project": project}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body
        request = json.loads(body) if self.command == "POST" else {}
        server = self.server
        if server.refused and server.refused in self.path + request.get("query", ""):
            return self._reply(403, {"errors": [{"message": "the storage quota is used up"}]})
        if "query" in request:
            return self._reply(200, {"data": server.answer(request["query"], request.get("variables") or {})})
        if history := request.get("files", {}).get("wandb-history.jsonl"):
            server.runs[self.path.split("/")[-2]]["history"] += map(json.loads, history["content"])
        return self._reply(200, {})

    do_PUT = do_POST

    def _reply(self, status, content):
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
