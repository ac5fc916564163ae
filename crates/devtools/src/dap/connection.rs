//! The messages of the Debug Adapter Protocol: JSON, each after a header that gives its length.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::Receiver;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// The most bytes in a message from a client.
const LONGEST: u64 = 16 << 20;

/// Reads a client's next message, or `None` at the end of its input.
pub fn read_message(input: &mut impl BufRead) -> io::Result<Option<Value>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.take(1000).read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.trim_end().split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None => break,
        }
    }
    let unknown = || io::Error::other(format!("a message must start with a `Content-Length` of at most {LONGEST}"));
    Ok(Some(serde_json::from_reader(input.take(length.filter(|&it| it <= LONGEST).ok_or_else(unknown)?))?))
}

/// A client's request.
pub(super) struct Request(pub(super) Value);

/// The body of a response, or why the request has failed.
pub(super) type Answer = Result<Value, String>;

impl Request {
    pub(super) fn command(&self) -> &str {
        self.0["command"].as_str().unwrap_or_default()
    }

    pub(super) fn argument(&self, name: &str) -> &Value {
        &self.0["arguments"][name]
    }

    pub(super) fn number(&self, name: &str) -> Option<usize> {
        self.argument(name).as_u64()?.try_into().ok()
    }

    /// An argument that is a list, or none.
    pub(super) fn list(&self, name: &str) -> &[Value] {
        self.argument(name).as_array().map_or(&[], Vec::as_slice)
    }

    pub(super) fn arguments<T: DeserializeOwned>(&self) -> Result<T, String> {
        T::deserialize(&self.0["arguments"])
            .map_err(|error| format!("the arguments of `{}` are wrong: {error}", self.command()))
    }
}

pub(super) struct Connection {
    pub(super) requests: Receiver<Value>,
    output: Box<dyn Write>,
    sent: u64,
}

impl Connection {
    pub(super) fn new(requests: Receiver<Value>, output: Box<dyn Write>) -> Self {
        Self { requests, output, sent: 0 }
    }

    /// Sends a message. A client that has gone is noticed by its requests ending.
    fn send(&mut self, mut message: Value) {
        self.sent += 1;
        message["seq"] = self.sent.into();
        let text = message.to_string();
        _ = self.output.write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes());
        _ = self.output.flush();
    }

    pub(super) fn event(&mut self, name: &str, body: Value) {
        self.send(json!({ "type": "event", "event": name, "body": body }));
    }

    pub(super) fn respond(&mut self, request: &Request, answer: Answer) {
        let mut response = json!({ "type": "response", "request_seq": request.0["seq"], "command": request.command(), "success": answer.is_ok() });
        match answer {
            Ok(body) => response["body"] = body,
            Err(message) => response["message"] = message.into(),
        }
        self.send(response);
    }
}
