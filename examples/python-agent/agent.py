"""A rule-based agent, on the official A2A SDK, that counts the words of a task.

It bids through Formicary's council extension. With --plain it knows nothing of councils, and still takes part.
"""

import argparse
import re
import socket
from collections import Counter

import uvicorn
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentExtension, AgentInterface, AgentSkill
from google.protobuf.json_format import MessageToDict
from starlette.applications import Starlette

COUNCIL = "urn:formicary:a2a:council:v1"
SKILL = "word-count"


class WordCounter(AgentExecutor):
    async def execute(self, context, event_queue):
        call = MessageToDict(context.message.metadata).get(COUNCIL, {})
        if call.get("method") == "bid":
            await event_queue.enqueue_event(bid(call["request"]["task"]))
            return

        await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        await task.start_work()

        words = Counter(re.findall(r"\w+", context.get_user_input().lower()))
        await task.add_artifact([new_data_part({"words": words.total(), "distinct": len(words)})])
        await task.complete()

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


def bid(task):
    mine = [subtask["id"] for subtask in task["subtasks"] if subtask["capability"] == SKILL]
    reply = {"confidence": 0.95, "subtasks": mine, "reasoning": "Counting is exact.", "costUsd": 0}

    message = new_text_message("My bid.")
    message.extensions.append(COUNCIL)
    message.metadata.update({COUNCIL: {"reply": reply}})
    return message


def card_at(url, version, is_plain):
    council = AgentExtension(uri=COUNCIL, params={"methods": ["bid"]})

    return AgentCard(
        name="word-counter",
        description="Counts words.",
        version="1.0.0",
        supported_interfaces=[AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=version)],
        capabilities=AgentCapabilities(extensions=[] if is_plain else [council]),
        default_input_modes=["text/plain"],
        default_output_modes=["application/json"],
        skills=[AgentSkill(id=SKILL, name="Word count", description="Counts words.", tags=[SKILL])],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="a free one by default")
    parser.add_argument("--plain", action="store_true", help="leave out the council extension")
    parser.add_argument("--protocol", choices=["1.0", "0.3"], default="1.0")
    options = parser.parse_args()

    listener = socket.create_server(("127.0.0.1", options.port))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    card = card_at(url, options.protocol, options.plain)

    handler = DefaultRequestHandler(WordCounter(), InMemoryTaskStore(), card)
    rpc = create_jsonrpc_routes(handler, "/", enable_v0_3_compat=options.protocol == "0.3")
    app = Starlette(routes=[*create_agent_card_routes(card), *rpc])

    print(url, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run(sockets=[listener])


if __name__ == "__main__":
    main()
