// The official TypeScript client against `lifeworld mcp`. It checks the list of tools against the
// protocol, and each reply against its tool's schema. Usage: node client.mjs COMMAND WORLD
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [command, world] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
const questions = [];
client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
  questions.push(params.message);
  return { action: "accept", content: {} };
});
const args = ["-w", world, "mcp", "--only", "all"];
await client.connect(new StdioClientTransport({ command, args }));

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert(!result.isError, JSON.stringify(result.content));
  return result.structuredContent;
}

assert((await client.listTools()).tools.length > 60);
const fact = { subject: "Livia", predicate: "lives_in", object: "Rome" };
await call("remember", { facts: [{ ...fact, valid_from: "-0038" }] });
assert.equal((await call("get_facts", {})).facts[0].valid_from, "-0038-01-01T00:00:00Z");
assert.equal((await call("recall", { query: "Rome" })).results[0].time, "-0038");
assert.equal((await call("confirm", fact)).status, "current");
assert.match(questions[0], /Livia lives_in Rome/);
await client.close();
