"""A scripted model on loopback that speaks the Messages, Responses and Chat Completions APIs.

Each of the agent's requests is answered with the next step:

    {"text": "..."}                   a final answer
    {"shell": "command"}              a call of the host's shell tool
    {"tool": "name", "args": {...}}   a call of any function tool; Codex also takes "namespace"
    {"item": {...}}                   a raw output item, for Codex
"""

import json
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DONE = {"text": "Done."}


def _call(step, shell_tool, parameter):
    return (shell_tool, {parameter: step["shell"]}) if "shell" in step else (step["tool"], step["args"])


def _named_events(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _messages(step, body, key):
    if "text" in step:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}, "end_turn"
    else:
        name, arguments = _call(step, "Bash", "command")
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    return _named_events(
        [
            {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


def _responses(step, body, key):
    if "text" in step:
        content = [{"type": "output_text", "text": step["text"]}]
        item = {"type": "message", "id": f"msg_{key}", "role": "assistant", "content": content}
    elif "item" in step:
        item = step["item"]
    else:
        name, arguments = _call(step, "exec_command", "cmd")
        item = {"type": "function_call", "call_id": f"call_{key}", "name": name, "arguments": json.dumps(arguments)}
        if "namespace" in step:
            item["namespace"] = step["namespace"]
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    return _named_events(
        [
            {"type": "response.created", "response": {"id": f"resp_{key}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{key}", "usage": usage}},
        ]
    )


def _chat(step, body, key):
    if "text" in step:
        message, stop = {"role": "assistant", "content": step["text"]}, "stop"
    else:
        name, arguments = _call(step, "terminal", "command")
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{key}", "type": "function", "function": function}
        message, stop = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    head = {"id": f"chat_{key}", "created": 0, "model": body["model"]}
    if not body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": stop}
        return json.dumps(head | {"object": "chat.completion", "choices": [choice]})
    choices = [{"index": 0, "delta": message, "finish_reason": None}, {"index": 0, "delta": {}, "finish_reason": stop}]
    chunks = [json.dumps(head | {"object": "chat.completion.chunk", "choices": [choice]}) for choice in choices]
    return "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])


_APIS = {"/v1/messages": _messages, "/v1/responses": _responses, "/v1/chat/completions": _chat}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if not (api := _APIS.get(self.path.partition("?")[0])):
            self.refuse()
            return
        body, step = json.loads(raw), DONE
        if body.get("tools") or api is _responses:  # not a request for a title or a summary
            self.server.requests.append(body)
            step = next(self.server.steps, DONE)
        reply = api(step, body, uuid.uuid4().hex[:12])
        self.answer(200, reply, "application/json" if reply.startswith("{") else "text/event-stream")

    def refuse(self):
        """The mock is also the hosts' proxy, so what they mean for any other server ends here."""
        self.answer(404, "", "text/plain")

    do_GET = do_HEAD = do_CONNECT = refuse

    def answer(self, status, text, kind):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    def __init__(self, port, steps):
        super().__init__(("127.0.0.1", port), _Handler)
        self.steps = iter(steps)
        #: The bodies of the agent's requests.
        self.requests = []
