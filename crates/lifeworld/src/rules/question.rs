//! Compiling a question, with its names and predicates read as facts have them.

use lifeworld_core::Name;
use lifeworld_core::spelling::is_first_person;
use lifeworld_datalog::compile::Pattern;
use lifeworld_datalog::diagnostic::Code;
use lifeworld_datalog::program::{Literal, Program, RelationId, Term};
use lifeworld_datalog::value::Word;
use lifeworld_kernel::view::View;
use lifeworld_rules::RulesError;

use crate::Result;

/// What errors call the text of a question.
const QUESTION: &str = "question";
/// A question cannot declare anything, and the likely cause is a file that was left out.
const UNKNOWN_RELATION: &str =
    "`rules list` shows the relations; for your own, pass `--rules FILE` or install the file";
/// The stock relations that have each statement in one way only. `claim` has them as written.
const OF_STATEMENTS: [&str; 9] = [
    "belief",
    "conflict_member",
    "contested",
    "current",
    "denied",
    "fact",
    "holds",
    "occurrence",
    "weight",
];

/// `program` with a relation that holds the answers to `question`.
pub(super) fn asking(
    view: &View,
    program: &Program,
    question: &str,
) -> Result<(Program, RelationId)> {
    let mut program = program.clone();
    let known = program.rules.len();
    let answers = add_query(&mut program, question)?;
    let mut asked = program.rules.split_off(known);
    asked.iter_mut().try_for_each(|rule| respell_body(view, &mut program, &mut rule.body))?;
    program.rules.append(&mut asked);
    Ok((program, answers))
}

/// None unless the question is a lone atom.
pub(super) fn pattern(
    view: &View,
    program: &mut Program,
    question: &str,
) -> Result<Option<Pattern>> {
    let Ok(mut pattern) = program.pattern(QUESTION, question) else { return Ok(None) };
    respell(view, program, pattern.relation, &mut pattern.columns)?;
    Ok(Some(pattern))
}

fn add_query(program: &mut Program, question: &str) -> Result<RelationId> {
    let mut errors = match program.add_query(QUESTION, question) {
        Ok(relation) => return Ok(relation),
        Err(errors) => errors,
    };
    // A name alone asks for a whole relation, so its mistake is in the name and not the syntax.
    let name = question.trim();
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_name && program.relation_named(name).is_none() {
        errors = program.add_query(QUESTION, &format!("{name}()")).err().unwrap_or(errors);
    }
    for error in &mut errors.list {
        let has_suggestion = error.hint.as_ref().is_some_and(|it| it.starts_with("did you mean"));
        if error.code == Code::UnknownRelation && !has_suggestion {
            error.hint = Some(UNKNOWN_RELATION.to_owned());
        }
    }
    Err(RulesError::from(errors).into())
}

fn respell_body(view: &View, program: &mut Program, body: &mut [Literal]) -> Result<()> {
    for literal in body {
        match literal {
            Literal::Positive(atom) | Literal::Negative(atom) => {
                let mut constants = Vec::from_iter(atom.args.iter().map(|term| term.constant()));
                respell(view, program, atom.relation, &mut constants)?;
                for (term, constant) in atom.args.iter_mut().zip(constants) {
                    *term = constant.map_or(*term, Term::Constant);
                }
            }
            Literal::Aggregate(aggregate) => respell_body(view, program, &mut aggregate.body)?,
            Literal::Comparison(_) | Literal::Range(_) => {}
        }
    }
    Ok(())
}

/// Replaces the constants of one atom, by column, with what they mean.
fn respell(
    view: &View,
    program: &mut Program,
    relation: RelationId,
    constants: &mut [Option<Word>],
) -> Result<()> {
    let declared = &program.relations[relation];
    if !program.is_library(relation) || !OF_STATEMENTS.contains(&declared.name.as_str()) {
        return Ok(());
    }
    let columns = ["subject", "predicate", "object"]
        .map(|name| declared.columns.iter().position(|column| column.name == name));
    let [subject, predicate, object] =
        columns.map(|column| program.symbols.get(constants[column?]? as usize).map(String::as_str));

    let ontology = &view.setup.ontology;
    let predicate = predicate.and_then(|it| Name::predicate(it).ok());
    let predicate = predicate.map(|it| ontology.meant(&it).clone());
    let names_a_person = predicate.as_ref().is_some_and(|it| ontology.is_between_people(it));
    let object = object.filter(|it| names_a_person || !is_first_person(it));
    let meant = |text: Option<&str>| {
        let name = text.and_then(|it| Name::new(it).ok());
        name.map(|it| view.name_meant(&view.merges()?, &it)).transpose()
    };
    for (column, name) in columns.into_iter().zip([meant(subject)?, predicate, meant(object)?]) {
        if let Some((column, name)) = column.zip(name) {
            let known = program.symbols.iter().position(|it| it == name.as_str());
            constants[column] = Some(known.unwrap_or(program.symbols.len()) as Word);
            program.symbols.extend(known.is_none().then(|| name.to_string()));
        }
    }
    Ok(())
}
