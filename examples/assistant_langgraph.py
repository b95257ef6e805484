"""lifeworld as the memory of a LangGraph agent. A script stands in for the chat model."""

import json

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import StructuredTool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

import lifeworld


def scripted_model(state: MessagesState) -> dict[str, list[AIMessage]]:
    """Do what `chat_model.bind_tools(tools).invoke(state["messages"])` would."""
    last = state["messages"][-1]
    if isinstance(last, ToolMessage):
        results = json.loads(last.text).get("results")
        return {"messages": [AIMessage(results[0]["text"] if results else "Noted.")]}
    fact = {"subject": "Ines", "predicate": "lives_in", "object": "Riga", "valid_from": "2024"}
    call = (
        {"id": "1", "name": "recall", "args": {"query": last.text}}
        if last.text.endswith("?")
        else {"id": "1", "name": "remember", "args": {"text": last.text, "facts": [fact]}}
    )
    return {"messages": [AIMessage("", tool_calls=[call])]}


def main() -> None:
    """Hold two conversations, which share nothing but the world."""
    memory = lifeworld.World("assistant.db", role="agent")
    tools = [
        StructuredTool(
            name=tool.name,
            description=tool.description,
            args_schema=tool.parameters,
            func=tool.function,
        )
        for tool in memory.tools()
    ]
    graph = StateGraph(MessagesState)
    graph.add_node("model", scripted_model)
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    agent = graph.compile()
    for message in ("I moved in 2024.", "Where does Ines live?"):
        print(agent.invoke({"messages": [HumanMessage(message)]})["messages"][-1].text)


if __name__ == "__main__":
    main()
