//! Just enough of MCP and HTTP to see exactly what goes over the wire.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// A process that does not outlive its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

pub struct Mcp {
    pub process: Process,
    lines: Lines<BufReader<ChildStdout>>,
    last_id: u64,
    /// The methods of those that came while a reply was awaited.
    pub notifications: Vec<String>,
}

impl Mcp {
    pub fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let mut command = sandbox.command(&format!("mcp {flags}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut mcp =
            Self { process: Process(child), lines, last_id: 0, notifications: Vec::new() };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": { "name": "test", "version": "1" },
        });
        assert_eq!(mcp.request("initialize", hello)["result"]["serverInfo"]["name"], "lifeworld");
        mcp.send(json!({ "method": "notifications/initialized" }));
        mcp
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let input = self.process.0.stdin.as_mut().unwrap();
        input.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// The whole response, with its `result` or `error`.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        loop {
            let message: Value = self.lines.next().unwrap().unwrap().parse().unwrap();
            if message["id"] == self.last_id {
                return message;
            }
            self.notifications.extend(message["method"].as_str().map(str::to_owned));
        }
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }

    pub fn result(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": name, "arguments": arguments }))["result"].take()
    }

    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        let mut result = self.result(name, arguments);
        assert_eq!(result["isError"], false, "{name}: {result}");
        result["structuredContent"].take()
    }

    #[track_caller]
    pub fn refused(&mut self, name: &str, arguments: Value) -> String {
        let result = self.result(name, arguments);
        assert_eq!(result["isError"], true, "{name}: {result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

pub struct Http {
    pub process: Process,
    pub address: String,
    /// Sent with each request, if there is one.
    pub token: Option<&'static str>,
    /// What it printed before it was listening.
    pub said: String,
    _stderr: Lines<BufReader<ChildStderr>>,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: Value,
}

impl Response {
    pub fn error(&self) -> (u16, &str) {
        (self.status, self.body["error"]["message"].as_str().unwrap_or_default())
    }
}

impl Http {
    pub fn start(sandbox: &Sandbox, flags: &str) -> Self {
        Self::of(sandbox.command(&format!("serve --port 0 {flags}")).env_remove("LIFEWORLD_TOKEN"))
    }

    pub fn of(command: &mut Command) -> Self {
        let folder = command.get_current_dir().unwrap().to_owned();
        let command = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut process = Process(command.spawn().unwrap());
        let mut stderr = BufReader::new(process.0.stderr.take().unwrap()).lines();
        let mut said = String::new();
        let address = loop {
            let line = stderr.next().unwrap_or_else(|| panic!("it did not start: {said}")).unwrap();
            match line.strip_prefix("note: listening on http://") {
                Some(address) => break address.to_owned(),
                None => said += &line,
            }
        };
        let made = said.split_once("needs the token in ").and_then(|it| it.1.split_once(", as in"));
        let made = made.map(|it| std::fs::read_to_string(folder.join(it.0)).unwrap());
        let token = made.map(|token| token.leak().trim());
        Self { process, address, token, said, _stderr: stderr }
    }

    /// Sends the head of a request in HTTP/1.0, so that the reply is not in chunks. `Host` and
    /// `Content-Type` are the usual ones unless `headers` has them.
    pub fn begin(&self, line: &str, headers: &[&str], length: usize) -> TcpStream {
        let mut head = format!("{line} HTTP/1.0\r\nContent-Length: {length}\r\n");
        for (name, value) in [("Host", &*self.address), ("Content-Type", "application/json")] {
            if !headers.iter().any(|header| header.starts_with(name)) {
                head += &format!("{name}: {value}\r\n");
            }
        }
        head.extend(self.token.map(|token| format!("Authorization: Bearer {token}\r\n")));
        head.extend(headers.iter().map(|header| format!("{header}\r\n")));
        let mut stream = TcpStream::connect(&self.address).unwrap();
        // Only so that a fault fails the test, where it would hang it.
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream.write_all(format!("{head}\r\n").as_bytes()).unwrap();
        stream
    }

    pub fn finish(mut stream: TcpStream) -> Response {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let (status, body) = (head[9..12].parse().unwrap(), body.parse().unwrap_or_default());
        Response { status, head: head.to_lowercase(), body }
    }

    pub fn request(&self, line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Response {
        let mut stream = self.begin(line, headers, body.as_ref().len());
        stream.write_all(body.as_ref()).unwrap();
        Self::finish(stream)
    }

    pub fn post(&self, name: &str, arguments: Value) -> Response {
        self.request(&format!("POST /v1/{name}"), &[], arguments.to_string())
    }

    #[track_caller]
    pub fn call(&self, name: &str, arguments: Value) -> Value {
        let response = self.post(name, arguments);
        assert_eq!(response.status, 200, "{name}: {}", response.body);
        response.body
    }

    /// Returns once the server is listening for it.
    pub fn events(&self, query: &str) -> impl Iterator<Item = Value> + use<> {
        Self::events_on(self.begin(&format!("GET /v1/events{query}"), &[], 0))
    }

    /// Each with its `id`, if it has one.
    pub fn events_on(stream: TcpStream) -> impl Iterator<Item = Value> + use<> {
        let mut lines = BufReader::new(stream).lines().map(Result::unwrap);
        assert!(lines.next().unwrap().ends_with("200 OK"));
        // A comment comes every 15 seconds, so several in a row mean that no event will.
        let (mut comments, mut id) = (0, None);
        lines.filter_map(move |line| {
            comments += usize::from(line.starts_with(':'));
            assert!(comments < 8, "no event came");
            id = line.strip_prefix("id: ").map(str::to_owned).or(id.take());
            let mut event: Value = line.strip_prefix("data: ")?.parse().unwrap();
            event["id"] = id.take().into();
            Some(event)
        })
    }
}

/// One field of each item of a list.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

pub fn claim(subject: &str, predicate: &str, object: &str) -> Value {
    json!({ "subject": subject, "predicate": predicate, "object": object })
}
