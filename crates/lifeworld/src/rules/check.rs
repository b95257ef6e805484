//! Finding every error in some rules, and what is probably one.

use easy_ext::ext;
use lifeworld_core::Zone;
use lifeworld_datalog::diagnostic::{Code, Diagnostic, Diagnostics};
use lifeworld_datalog::lint::{Vocabulary, lint};
use lifeworld_datalog::program::Program;
use lifeworld_kernel::Request;
use lifeworld_kernel::installed::installed;
use lifeworld_kernel::view::View;
use lifeworld_rules::{Pack, RuleFile, idle_additions};
use lifeworld_storage::ClaimFilter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RuleSource;
use crate::{Result, World};

/// Checks rules on top of the stock and the installed ones. With none, checks the installed ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckRules {
    pub rules: Vec<RuleSource>,
}

setters!(CheckRules { rules: Vec<RuleSource> });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleProblem {
    pub severity: Severity,
    /// Such as `E05`. It never changes for a kind of problem.
    pub code: String,
    pub message: String,
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    pub hint: Option<String>,
    /// All of the above for a person, with the source line underlined.
    pub rendered: String,
}

/// What a world adds to the checking of a file, for an editor that checks it at every keystroke.
#[doc(hidden)]
pub struct RuleEnvironment {
    /// Each installed file, with those that it includes.
    pub installed: Vec<Vec<RuleFile>>,
    pub zone: Zone,
    pub vocabulary: Vocabulary,
}

impl World {
    #[doc(hidden)]
    pub fn rule_environment(&self) -> Result<RuleEnvironment> {
        let view = self.view()?;
        let installed = installed(&self.session.store.read()?)?.into_values();
        let mut vocabulary = view.declared_vocabulary();
        view.add_claimed_predicates(&mut vocabulary)?;
        Ok(RuleEnvironment {
            installed: installed
                .map(|files| files.iter().map(RuleSource::file).collect())
                .collect(),
            zone: view.setup.zone.clone(),
            vocabulary,
        })
    }

    /// The problems, in the order of their places. Errors among them are not a failure of this call.
    pub fn check_rules(&self, request: &CheckRules) -> Result<Vec<RuleProblem>> {
        let view = self.session.view_for(Request::with_rules(&request.rules))?;
        let setup = &view.setup;
        let mut checked =
            Pack::compiler(&RuleFile::stock(), &setup.installed, &setup.zone)?.check();
        let complete = !checked.diagnostics.iter().any(Diagnostic::is_error);
        checked.diagnostics.extend(view.lint(&checked.program, complete)?);
        let is_asked_about = |one: &Diagnostic| {
            let file = &checked.program.files[one.span.file];
            match &request.rules[..] {
                [] => !checked.program.in_library(one.span),
                rules => rules.iter().any(|source| source.name == file.name),
            }
        };
        checked.diagnostics.retain(|one| one.is_error() || is_asked_about(one));
        if complete {
            // What a replaced stock file must declare is only found out here.
            setup.pack()?;
        }
        Ok(problems(&Diagnostics::new(checked.diagnostics, checked.program.files)))
    }
}

#[ext(CheckView)]
pub(crate) impl View<'_> {
    fn lint(&self, program: &Program, complete: bool) -> Result<Vec<Diagnostic>> {
        let mut vocabulary = self.declared_vocabulary();
        program.symbols.iter().for_each(|text| _ = self.note_alias(text, &mut vocabulary));
        let lint = |vocabulary: &Vocabulary| {
            [lint(program, vocabulary, complete), idle_additions(program)].concat()
        };
        let warnings = lint(&vocabulary);
        if warnings.iter().all(|warning| warning.code != Code::UnknownPredicate) {
            return Ok(warnings);
        }
        // Only now is it worth reading the whole ledger.
        self.add_claimed_predicates(&mut vocabulary)?;
        Ok(lint(&vocabulary))
    }

    fn declared_vocabulary(&self) -> Vocabulary {
        let declared = self.setup.ontology.predicates.iter();
        let sensitive = declared.clone().filter(|(_, predicate)| predicate.is_sensitive());
        let aliases = declared.clone().flat_map(|(_, predicate)| predicate.aliases());
        let mut vocabulary = Vocabulary {
            known: declared
                .map(|(name, _)| name.to_string())
                .chain(["same_as".to_owned()])
                .collect(),
            sensitive: sensitive.map(|(name, _)| name.to_string()).collect(),
            ..Vocabulary::default()
        };
        aliases.for_each(|alias| _ = self.note_alias(alias, &mut vocabulary));
        vocabulary
    }

    /// False if `written` is no alias.
    fn note_alias(&self, written: &str, vocabulary: &mut Vocabulary) -> bool {
        let meant = self.setup.ontology.alias_of(written);
        vocabulary.aliases.extend(meant.map(|it| (written.to_owned(), it.to_string())));
        meant.is_some()
    }

    fn add_claimed_predicates(&self, vocabulary: &mut Vocabulary) -> Result<()> {
        self.for_each_claim(ClaimFilter::All, |stored| {
            let written = stored.claim.predicate.as_str();
            if !vocabulary.known.contains(written) && !self.note_alias(written, vocabulary) {
                vocabulary.known.insert(written.to_owned());
            }
            Ok(())
        })
    }
}

fn problems(diagnostics: &Diagnostics) -> Vec<RuleProblem> {
    let problem = |one: &Diagnostic| {
        let (file, line, column) = diagnostics.place(one);
        RuleProblem {
            severity: if one.is_error() { Severity::Error } else { Severity::Warning },
            code: one.code.text().to_owned(),
            message: one.message.clone(),
            file: file.to_owned(),
            line,
            column,
            hint: one.hint.clone(),
            rendered: one.render(&diagnostics.files),
        }
    };
    diagnostics.list.iter().map(problem).collect()
}
