//! `rules lsp`: a language server for rule files.

mod analysis;
mod answers;
mod positions;

use std::collections::{BTreeMap, BTreeSet};

use lifeworld::RuleEnvironment;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::context::{Answer, Context, Result};
use analysis::{Analysis, Workspace};

/// Run the language server for editors
#[derive(clap::Args)]
#[command(after_help = "Example:
  lifeworld rules lsp

An editor starts this, and speaks the Language Server Protocol on standard input and output.
Files are checked as `rules check` does it, with the world's rules and predicates if there is a world.")]
pub struct Args {
    /// Accepted because some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

struct Server<'a> {
    context: &'a Context,
    connection: Connection,
    workspace: Workspace,
    /// By the URI of each open document.
    analyses: BTreeMap<String, Analysis>,
    /// The documents that have changed since they were analysed.
    stale: BTreeSet<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let workspace = Workspace::new(environment(context)?)?;
        let (connection, threads) = Connection::stdio();
        let (id, _) = connection.initialize_start()?;
        let capabilities = json!({
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "hoverProvider": true,
            "definitionProvider": true,
            "completionProvider": {"triggerCharacters": ["(", "\"", "."]},
            "documentFormattingProvider": true,
        });
        let info = json!({"name": "lifeworld", "version": env!("CARGO_PKG_VERSION")});
        connection
            .initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": info}))?;
        let (analyses, stale) = Default::default();
        let answer = Server { context, connection, workspace, analyses, stale }.serve()?;
        threads.join()?;
        Ok(answer)
    }
}

fn environment(context: &Context) -> Result<RuleEnvironment> {
    Ok(super::world_if_any(context)?.rule_environment()?)
}

impl Server<'_> {
    fn serve(mut self) -> Result {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => {
                    return Ok(Answer::Done);
                }
                Message::Request(request) => {
                    self.refresh()?;
                    self.connection.sender.send(self.respond(request).into())?;
                }
                Message::Notification(notification) => self.note(&notification)?,
                Message::Response(_) => {}
            }
            // While keystrokes are waiting, checking the text before them would be wasted.
            if self.connection.receiver.is_empty() {
                self.refresh()?;
            }
        }
        // The protocol asks for status 1 after an end without `shutdown`.
        Ok(Answer::No)
    }

    fn note(&mut self, Notification { method, params }: &Notification) -> Result<()> {
        let Some(uri) = params["textDocument"]["uri"].as_str() else { return Ok(()) };
        let changed = params["contentChanges"].as_array().and_then(|all| all.last());
        match (method.as_str(), changed.unwrap_or(&params["textDocument"])["text"].as_str()) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                self.workspace.open.insert(uri.to_owned(), text.to_owned());
                self.stale.insert(uri.to_owned());
                let readers =
                    self.analyses.iter().filter(|(_, it)| it.uris.iter().any(|it| it == uri));
                self.stale.extend(readers.map(|(uri, _)| uri.clone()));
            }
            ("textDocument/didSave", _) => {
                match environment(self.context) {
                    Ok(environment) => self.workspace.environment = environment,
                    Err(error) => self.notify(
                        "window/logMessage",
                        json!({"type": 2, "message": error.to_string()}),
                    )?,
                }
                self.stale.extend(self.workspace.open.keys().cloned());
            }
            ("textDocument/didClose", _) => {
                self.workspace.open.remove(uri);
                self.analyses.remove(uri);
                self.stale.remove(uri);
                self.publish(uri, Vec::new())?;
            }
            _ => {}
        }
        Ok(())
    }

    fn refresh(&mut self) -> Result<()> {
        while let Some(uri) = self.stale.pop_first() {
            let analysis = self.workspace.analyse(&uri);
            self.publish(&uri, analysis.diagnostics())?;
            self.analyses.insert(uri, analysis);
        }
        Ok(())
    }

    fn publish(&self, uri: &str, diagnostics: Vec<Value>) -> Result<()> {
        self.notify(
            "textDocument/publishDiagnostics",
            json!({"uri": uri, "diagnostics": diagnostics}),
        )
    }

    fn notify(&self, method: &str, params: Value) -> Result<()> {
        Ok(self.connection.sender.send(Notification::new(method.to_owned(), params).into())?)
    }

    fn respond(&self, Request { id, method, params }: Request) -> Response {
        let answer: fn(&Analysis, usize) -> Option<Value> = match method.as_str() {
            "textDocument/hover" => Analysis::hover,
            "textDocument/definition" => Analysis::definition,
            "textDocument/completion" => Analysis::completion,
            "textDocument/formatting" => |analysis, _| analysis.formatting(),
            _ => {
                let message = format!("there is no method {method}");
                return Response::new_err(id, ErrorCode::MethodNotFound as i32, message);
            }
        };
        let analysis =
            params["textDocument"]["uri"].as_str().and_then(|uri| self.analyses.get(uri));
        let answer =
            analysis.and_then(|it| answer(it, positions::offset(&it.text, &params["position"])));
        Response::new_ok(id, answer)
    }
}
