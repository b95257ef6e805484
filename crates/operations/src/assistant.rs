//! An assistant's memory: the tools that a model is shown first.

use lifeworld::{AskUser, Confirm, Error, FactOutcome, Forget, Recall, Recalled, Remember, World};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Access::{Adds, Reads, Removes};
use super::{Call, Failure, Object, Operation, Outcome, User};

pub fn operations() -> Vec<Operation> {
    let operations = [
        Operation::new(
            Adds,
            "remember",
            "Keep what the user said (`text`), facts drawn from it, or best both. Use people's \
             names, and I for the user. Dates may be 2022, 2022-03, 2022-03-15, yesterday or 3 days ago. A newer \
             lives_in or works_at ends the older; say that anything else has stopped with \
             `negated`. For a one-off, such as visited, \
             give `valid_to` too. Read each outcome: it says whether the fact is current, past or contested, \
             and what to do next. Everyday predicates: name, born_on, lives_in, works_at, \
             job_title, works_on, studies_at, speaks, married_to, partner_of, parent_of, child_of, \
             sibling_of, friend_of, has_pet, likes, dislikes, prefers, wants, interested_in, \
             has_hobby, plays, owns, visited, plans_to_visit, follows_diet, allergic_to, \
             diagnosed_with, takes_medication, and note for free text. Others are allowed.",
            |call, request: Remember| {
                let mut reply = call.world.remember(&request)?;
                reply.outcomes.iter_mut().for_each(|outcome| keep_to_offered(call, outcome));
                Outcome::Ok(reply) }, ).preparing(wrap_lone_fact),
        Operation::new(
            Reads,
            "recall",
            "Search memory with a question or a few words: present and past facts, notes, events, \
             what was said, routines and commitments, the best first, each with its date and the \
             reason that it was found. The query may name dates, such as last week or in March 2024.",
            recall,
        )
        .grouping(&["from", "to"], "time_range"),
        Operation::new(
            Removes,
            "forget",
            "Erase something for good, by its id or by subject, predicate and object: when the user \
             asks, or when you got it wrong. The words that gave a fact go with it. What others \
             recorded is erased only if the user agrees. If a fact has merely changed, use remember.",
            |call, request: Forget| asking(call, |world, ask| world.forget(&request, ask)),
        ),
        Operation::new(
            Removes,
            "confirm",
            "Settle a contested fact with the user's word, which overrules other sources. The user \
             is asked directly, unless the owner has let you confirm.",
            |call, request: Confirm| {
                let mut outcome = asking(call, |world, ask| world.confirm(&request, ask))?;
                keep_to_offered(call, &mut outcome);
                Outcome::Ok(outcome)
            },
        ),
    ];
    operations.into_iter().map(Operation::everyday).collect()
}

/// A model with one fact to keep often gives its fields as the arguments.
fn wrap_lone_fact(arguments: &mut Object) {
    if arguments.contains_key("predicate") && arguments.get("facts").is_none_or(Value::is_null) {
        let is_own = |name: &str| ["text", "facts", "user_id"].contains(&name);
        let (own, fact): (Object, Object) =
            std::mem::take(arguments).into_iter().partition(|it| is_own(&it.0));
        *arguments = own;
        arguments.insert("facts".to_owned(), vec![Value::Object(fact)].into());
    }
}

#[derive(Serialize, JsonSchema)]
struct Found {
    results: Vec<Recalled>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    more: Option<String>,
}

/// A search has no total, so a full page is all that tells of more.
fn recall(call: &mut Call, request: Recall) -> lifeworld::Result<Found> {
    let results = call.world.recall(&request)?;
    let next = request.offset.unwrap_or(0).saturating_add(results.len());
    let more = format!("There may be more: call again with offset {next}.");
    Ok(Found { more: (results.len() == request.page_size()).then_some(more), results })
}

/// A question that has no answer yet ends the call, for the front end to ask it and call again.
fn asking<T>(
    call: &mut Call,
    work: impl FnOnce(&mut World, AskUser) -> lifeworld::Result<T>,
) -> Outcome<T> {
    let mut unanswered = None;
    let outcome = work(call.world, &mut |asked| match &call.caller.user {
        User::OutOfReach => Ok(None),
        User::Answered { question, agreed } if question == asked => Ok(Some(*agreed)),
        User::Reachable | User::Answered { .. } => {
            unanswered = Some(asked.to_owned());
            Err(Error::denied("the user has yet to answer"))
        }
    });
    outcome.map_err(|error| Failure { question: unanswered, ..error.into() })
}

fn keep_to_offered(call: &Call, outcome: &mut FactOutcome) {
    for step in &mut outcome.next {
        if let Some(tool) = step.tool.take_if(|tool| call.caller.lacks.contains(&tool.as_str())) {
            step.advice +=
                &format!(" You have no tool for that: the owner can run `lifeworld {tool}`.");
        }
    }
}
