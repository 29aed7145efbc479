"""Serves a small ChatML model on loopback as an OpenAI-compatible endpoint, for `formicary trails eval --live`.

The model does not call tools freely. It is confined to calls of the form `tool(NN)`, and takes the likeliest token
wherever those differ. A hint reaches it as text and is never read here.

    pip install torch transformers
    python bench/study-model.py HuggingFaceTB/SmolLM2-1.7B-Instruct 8471
"""
import json
import sys
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from os.path import commonprefix

import torch
from torch.utils.mkldnn import to_mkldnn
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

repository, port = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(repository)
# oneDNN reads a few tokens at a time about twice as fast as the default kernels.
model = to_mkldnn(AutoModelForCausalLM.from_pretrained(repository, dtype=torch.float32))

# One worked task, with tools that no workload has, shows the form of a call.
EXAMPLE = [
    ("user", "Water the plant numbered 17."),
    ("assistant", "find_plant(17)"),
    ("user", "Result: key 52"),
    ("assistant", "water_plant(52)"),
    ("user", "Result: done"),
]


class Reader:
    """Keeps the attention cache of the last text, so that a shared beginning is read once."""

    def __init__(self):
        self.tokens = []
        self.attention = DynamicCache()

    def known(self, tokens):
        return len(commonprefix([self.tokens, tokens[:-1]]))

    @torch.inference_mode()
    def logits_after(self, tokens):
        known = self.known(tokens)
        if known < len(self.tokens):
            self.attention.crop(known - len(self.tokens))
        self.tokens = tokens
        return model(torch.tensor([tokens[known:]]), past_key_values=self.attention, logits_to_keep=1).logits[0, -1]


reader = Reader()


def parameter_of(tool):
    return next(iter(tool["parameters"]["properties"]))


def prompt_of(messages, tools):
    listing = [f"{tool['name']}({parameter_of(tool)}): {tool['description']}" for tool in tools]
    turns = [("system", "\n".join([messages[0]["content"], "Tools:", *listing])), *EXAMPLE]
    for message in messages[1:]:
        role, text = message["role"], message["content"]
        turns.append(("user", f"Result: {text}") if role == "tool" else (role, text))

    return "".join(f"<|im_start|>{role}\n{text}<|im_end|>\n" for role, text in turns) + "<|im_start|>assistant\n"


@cache
def calls_of(name):
    return [tokenizer.encode(f"{name}({number})") for number in range(10, 100)]


def likeliest(prompt, candidates):
    while len(candidates) > 1:
        shared = commonprefix(candidates)
        logits = reader.logits_after(prompt + shared)
        best = max(sorted({each[len(shared)] for each in candidates}), key=lambda token: logits[token])
        candidates = [each for each in candidates if each[len(shared)] == best]
    return candidates[0]


def spent_in(messages):
    """Keeps the model out of loops: only a tool that refused its argument may be called again, and not at once."""
    names = [message["tool_calls"][0]["function"]["name"] for message in messages if message["role"] == "assistant"]
    results = [message["content"] for message in messages if message["role"] == "tool"]
    return names[-1:] + [name for name, result in zip(names, results) if "argument" not in result]


def complete(request):
    messages = request["messages"]
    tools = {tool["function"]["name"]: tool["function"] for tool in request["tools"]}
    spent = spent_in(messages)

    prompt = tokenizer.encode(prompt_of(messages, tools.values()))
    cached = reader.known(prompt)
    answer = likeliest(prompt, [call for name in tools if name not in spent for call in calls_of(name)])

    text = tokenizer.decode(answer)
    name, value = text.rstrip(")").split("(")
    function = {"name": name, "arguments": json.dumps({parameter_of(tools[name]): value})}
    call = {"id": f"call_{len(messages)}", "type": "function", "function": function}
    return {
        "choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant", "content": text, "tool_calls": [call]}}],
        "usage": {
            "prompt_tokens": len(prompt),
            "completion_tokens": len(answer),
            "prompt_tokens_details": {"cached_tokens": cached},
        },
    }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        body = json.dumps(complete(request)).encode()

        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(body)


server = HTTPServer(("127.0.0.1", int(port)), Handler)
print(f"Serving http://127.0.0.1:{port}/v1", flush=True)
server.serve_forever()
