"""lifeworld as the memory of a Pydantic AI agent. A script stands in for the chat model."""

from pydantic_ai import Agent, Tool
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models.function import AgentInfo, FunctionModel

import lifeworld


def scripted_model(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
    """Do what a model that is named in `Agent(...)` would."""
    fact = {"subject": "Ines", "predicate": "lives_in", "object": "Riga", "valid_from": "2024"}
    match messages[-1].parts[-1]:
        case ToolReturnPart(content={"results": [{"text": str(best)}, *_]}):
            return ModelResponse([TextPart(best)])
        case UserPromptPart(content=str(text)) if text.endswith("?"):
            return ModelResponse([ToolCallPart("recall", {"query": text})])
        case UserPromptPart(content=str(text)):
            return ModelResponse([ToolCallPart("remember", {"text": text, "facts": [fact]})])
        case _:
            return ModelResponse([TextPart("Noted.")])


def main() -> None:
    """Hold two conversations, which share nothing but the world."""
    memory = lifeworld.World("assistant.db", role="agent")
    tools = [
        Tool.from_schema(tool.function, tool.name, tool.description, tool.parameters)
        for tool in memory.tools()
    ]
    agent = Agent(FunctionModel(scripted_model), tools=tools)
    for message in ("I moved in 2024.", "Where does Ines live?"):
        print(agent.run_sync(message).output)


if __name__ == "__main__":
    main()
