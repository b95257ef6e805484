//! Putting a question to the user, past the model, by elicitation.
//!
//! Before 2026 the server sends the client a request. Since then it replies that input is required,
//! and the client calls again with the answer.

use lifeworld_operations::User;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, ProtocolVersion,
};

use super::Asking;

/// What the question and its answer are filed under.
const KEY: &str = "agreement";

/// How things stand when a call arrives. A model writes only the arguments, so it cannot answer.
pub fn user(request: &CallToolRequestParams, context: &Asking) -> User {
    let offered = context.client_capabilities().and_then(|it| it.elicitation);
    if !offered.is_some_and(|it| it.supports_form()) {
        return User::OutOfReach;
    }
    let answer = request.input_responses.as_ref().and_then(|it| it.get(KEY));
    let answer = answer.and_then(|it| serde_json::from_value(it.clone()).ok());
    match (answer, &request.request_state) {
        (Some(answer), Some(question)) => answered(question.clone(), &answer),
        _ => User::Reachable,
    }
}

pub fn is_by_retry(context: &Asking) -> bool {
    context.protocol_version().is_some_and(|it| it >= ProtocolVersion::V_2026_07_28)
}

/// The question comes back with its answer, which counts only if it is still the one to ask.
pub fn by_retry(question: String) -> InputRequiredResult {
    let request = InputRequest::Elicitation(ElicitRequest::new(form(&question)));
    InputRequiredResult::new(Some([(KEY.to_owned(), request)].into()), Some(question))
}

pub async fn ask(question: String, context: &Asking) -> User {
    let answer = context.peer.create_elicitation(form(&question)).await;
    answer.map_or(User::OutOfReach, |answer| answered(question, &answer))
}

/// It has no fields: accepting it is the yes.
fn form(question: &str) -> ElicitRequestParams {
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.to_owned(),
        requested_schema: ElicitationSchema::new(Default::default()),
    }
}

fn answered(question: String, answer: &ElicitResult) -> User {
    User::Answered { question, agreed: answer.action == ElicitationAction::Accept }
}
