//! The model client against stand-ins that answer as each service documents.

use lifeworld::{ProposeClaims, World};
use serde_json::{Value, json};

use super::server::Server;
use crate::ModelClient;

const MOVED: &str = r#"{"claims": [{"subject": "Ada", "predicate": "lives_in", "object": "Oslo",
    "valid_from": null, "negated": null}]}"#;

fn said(message: &Value) -> (&'static str, String) {
    ("200 OK", json!({"choices": [{"finish_reason": "stop", "message": message}]}).to_string())
}

fn body(request: &str) -> Value {
    request.split_once("\r\n\r\n").unwrap().1.parse().unwrap()
}

fn asking(url: &str) -> impl Fn() -> Result<String, String> + use<> {
    let mut world = World::in_memory().unwrap();
    world.set_language_model(std::sync::Arc::new(ModelClient::new(url, "m").unwrap()));
    move || match world.propose_claims(&ProposeClaims::new("I have moved to Oslo")) {
        Ok(reply) => Ok(reply.hypotheses[0].description.clone()),
        Err(error) => Err(error.to_string()),
    }
}

#[test]
fn a_parameter_that_openai_refuses_is_not_sent_again() {
    let server = Server::new(|request, _| {
        match ["max_tokens", "temperature"].into_iter().find(|it| body(request).get(it).is_some()) {
            Some(name) => {
                let message = format!("Unsupported parameter: '{name}'");
                ("400 Bad", json!({"error": {"message": message, "param": name}}).to_string())
            }
            None => said(&json!({"content": MOVED, "refusal": null})),
        }
    });
    let ask = asking(&server.url);
    assert_eq!(ask().unwrap(), "Ada lives_in Oslo");
    assert_eq!(server.requests().len(), 3);
    ask().unwrap();
    let [request] = &server.requests()[..] else { panic!("it asked more than once") };
    assert_eq!(body(request)["max_completion_tokens"], 16_384);
}

#[test]
fn ollama_gets_its_own_limit_and_may_think_aloud() {
    for thought in ["", "<think>{hm}</think>\n", "She moved.</think>"] {
        let server =
            Server::new(move |_, _| said(&json!({"content": format!("{thought}{MOVED}")})));
        assert_eq!(asking(&server.url)().unwrap(), "Ada lives_in Oslo");
        let sent = body(&server.requests()[0]);
        assert_eq!((&sent["max_tokens"], &sent["temperature"]), (&json!(16_384), &json!(0)));
    }
}

#[test]
fn a_refusal_keeps_its_cause() {
    let filtered = json!({"choices": [{"finish_reason": "content_filter", "message": {}}]});
    for (reply, cause) in [
        (said(&json!({"content": null, "refusal": "Not this."})), "it refused: \"Not this.\""),
        (("200 OK", filtered.to_string()), "content filter"),
        (("200 OK", r#"{"error": {"message": "No credit"}}"#.to_owned()), "\"No credit\""),
        (("403 No", r#"[{"error": {"message": "Wrong region"}}]"#.to_owned()), "\"Wrong region\""),
    ] {
        let error = asking(&Server::new(move |_, _| reply.clone()).url)().unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_password_in_the_url_is_sent_decoded_and_never_shown() {
    for echo in ["p@ss word", "p%40ss%20word", "bWU6cEBzcyB3b3Jk"] {
        let server = Server::new(move |_, _| ("500 Oops", json!({"error": echo}).to_string()));
        let error = asking(&server.url.replace("//", "//me:p%40ss%20word@"))().unwrap_err();
        assert!(error.contains("500") && !error.contains(echo), "{error}");
        assert!(server.requests()[0].contains("Basic bWU6cEBzcyB3b3Jk"));
    }
}

#[test]
fn a_model_with_a_small_context_is_asked_without_a_limit() {
    let server = Server::new(|request, _| match body(request).get("max_tokens") {
        Some(_) => {
            let message = "This model's maximum context length is 8192 tokens.";
            ("400 Bad", json!({"error": {"message": message, "param": "messages"}}).to_string())
        }
        None => said(&json!({"content": MOVED})),
    });
    assert_eq!(asking(&server.url)().unwrap(), "Ada lives_in Oslo");
}
