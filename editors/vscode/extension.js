const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("lifeworld").get("command");
  client = new LanguageClient(
    "lifeworld",
    "lifeworld rules",
    { command, args: ["rules", "lsp"] },
    { documentSelector: [{ language: "datalog" }] },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
