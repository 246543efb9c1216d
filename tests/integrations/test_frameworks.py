"""Each framework's real agent, on its own fake model. An agent is a function from a prompt to what the model got."""

import asyncio
import json
import re

import pytest

from ome_hooks import OmeError

MEMORY = "The refund webhook is keyed on event.id."
PROFILES = {"sections": [{"family": "profile", "limit": 1}]}
MEMORIES = {"sections": [{"family": "memory", "limit": 2}]}


def chat_model(seen):
    from langchain_core.language_models import FakeListChatModel

    class Listening(FakeListChatModel):
        def _call(self, messages, *rest, **options):
            seen[:] = [message.text for message in messages]
            return super()._call(messages, *rest, **options)

    return Listening(responses=["Done."])


def conversing(invoke, seen):
    def ask(prompt):
        invoke({"messages": [("user", prompt)]}, {"configurable": {"thread_id": "1"}})
        return list(seen)

    return ask


def langchain(asynchronous=False, **options):
    from langchain.agents import create_agent
    from langgraph.checkpoint.memory import InMemorySaver

    from ome_hooks.integrations.langchain import OmeMiddleware

    agent = create_agent(chat_model(seen := []), middleware=[OmeMiddleware(**options)], checkpointer=InMemorySaver())
    return conversing((lambda *given: asyncio.run(agent.ainvoke(*given))) if asynchronous else agent.invoke, seen)


def langgraph(**options):
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, MessagesState, StateGraph

    from ome_hooks.integrations.langgraph import OmeRecall

    class State(MessagesState):
        llm_input_messages: list

    model = chat_model(seen := [])
    builder = StateGraph(State)
    builder.add_node("recall", OmeRecall(**options))
    builder.add_node("model", lambda state: {"messages": [model.invoke(state["llm_input_messages"])]})
    builder.add_edge(START, "recall").add_edge("recall", "model")
    return conversing(builder.compile(checkpointer=InMemorySaver()).invoke, seen)


def pydantic_ai(**options):
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart
    from pydantic_ai.models.function import FunctionModel

    from ome_hooks.integrations.pydantic_ai import OmeContext

    seen, history = [], []

    def model(messages, info):
        seen[:] = [part.content for message in messages for part in message.parts]
        return ModelResponse([TextPart("Done.")])

    agent = Agent(FunctionModel(model), capabilities=[OmeContext(**options)])

    def ask(prompt):
        history[:] = asyncio.run(agent.run(prompt, message_history=history)).all_messages()
        return list(seen)

    return ask


@pytest.fixture(autouse=True)
def _records(ome, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    ome("memory", "add", MEMORY)
    ome("profile", "set", "Answer briefly.")


@pytest.fixture(params=[langchain, langgraph, pydantic_ai])
def agent(request):
    pytest.importorskip(request.param.__name__)
    return request.param


def headings(sent):
    return re.findall("^## (.*)", "\n".join(sent), re.MULTILINE)


def test_the_model_gets_the_context_and_the_history_does_not(agent, ome):
    ask = agent()
    context = ome("context", "prepare", "fix the refund webhook")["content"]
    assert MEMORY in context
    assert ask("fix the refund webhook") == [context, "fix the refund webhook"]
    assert ask("thanks") == ["fix the refund webhook", "Done.", "thanks"]


def test_the_argument_wins_over_the_variable(agent, monkeypatch):
    monkeypatch.setenv(f"POWERCONTEXT_{agent.__name__.upper()}_CONTEXT_ASSEMBLY", json.dumps(PROFILES))
    assert headings(agent()("fix the refund webhook")) == ["Profile"]
    assert headings(agent(context_assembly=MEMORIES)("fix the refund webhook")) == ["Memory"]
    assert agent(context_assembly={"sections": []})("fix the refund webhook") == ["fix the refund webhook"]


def test_the_scope_and_the_budget_come_from_variables_too(agent, ome, monkeypatch):
    ome("scope", "create", "team")
    ome("profile", "set", "Write British English. " * 80, "--scope-id", "team")
    monkeypatch.setenv(f"POWERCONTEXT_{agent.__name__.upper()}_SCOPE_ID", "team")
    monkeypatch.setenv(f"POWERCONTEXT_{agent.__name__.upper()}_MAX_BYTES", "900")
    context, _ = agent(context_assembly=PROFILES)("hello")
    assert "British" in context
    assert len(context.encode()) <= 900


def test_wrong_settings_fail_when_the_agent_is_made(agent):
    nine = {"sections": [{"family": "memory", "limit": 8}, {"family": "profile", "limit": 1}]}
    for wrong in ({"context_assembly": {"sort_by": "x"}}, {"context_assembly": nine}, {"scope_id": "none"}):
        with pytest.raises(OmeError):
            agent(**wrong)
    with pytest.raises(TypeError, match="assembly"):
        agent(assembly=nine)
    assert headings(agent(context_assembly=nine, context_assembly_max_entries=9)("hello")) == ["Profile"]


def test_a_later_fault_is_logged_and_the_agent_goes_on(agent, library, caplog):
    ask = agent()
    (library.root / "config.json").write_text("{bad")
    assert ask("fix the refund webhook") == ["fix the refund webhook"]
    assert "config.json" in caplog.text


def test_an_asynchronous_langchain_agent_gets_the_context():
    pytest.importorskip("langchain")
    assert MEMORY in langchain(asynchronous=True)("fix the refund webhook")[0]


@pytest.mark.filterwarnings("ignore:create_react_agent has been moved")
def test_langgraphs_prebuilt_agent_takes_the_node_as_its_hook():
    prebuilt = pytest.importorskip("langgraph.prebuilt")
    from ome_hooks.integrations.langgraph import OmeRecall

    agent = prebuilt.create_react_agent(chat_model(seen := []), [], pre_model_hook=OmeRecall())
    assert MEMORY in conversing(agent.invoke, seen)("fix the refund webhook")[0]
