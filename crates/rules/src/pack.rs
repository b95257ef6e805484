//! The stock rules, compiled together with a user's.

use std::sync::{LazyLock, OnceLock};

use lifeworld_core::{Digest, Ontology, Zone};
use lifeworld_datalog::compile::Compiler;
use lifeworld_datalog::program::{Program, RelationId, RelationKind};

use crate::includes::Among;
use crate::{RulesError, STOCK_FILES, STOCK_ONTOLOGY, with_calendar};

/// What the belief rules conclude, and a world stores.
const STORED: [&str; 3] = ["merged", "belief", "conflict_member"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleFile {
    /// How diagnostics and proofs refer to it.
    pub name: String,
    pub text: String,
}

impl RuleFile {
    /// The stock file that a first line such as `// replaces stock/present.dl` names.
    pub fn replaces(&self) -> Option<&str> {
        let comment =
            self.text.trim_start_matches('\u{feff}').lines().next()?.trim().strip_prefix("//")?;
        let target = comment.trim_start().strip_prefix("replaces ")?.trim();
        target.starts_with("stock/").then_some(target)
    }

    pub fn stock() -> Vec<Self> {
        STOCK_FILES
            .iter()
            .map(|&(name, text)| Self { name: name.to_owned(), text: text.to_owned() })
            .collect()
    }
}

#[derive(Debug)]
pub struct Pack {
    program: Program,
    /// The ids of [`STORED`].
    stored: [RelationId; 3],
    is_key_local: bool,
    digest: Digest,
    belief_digest: Digest,
    zone: Zone,
    over_given_merges: OnceLock<Program>,
    over_stored_beliefs: OnceLock<Program>,
}

impl Pack {
    /// `zone` is the one in which rules read dates and find local days.
    pub fn compile(files: &[RuleFile], zone: &Zone) -> Result<Self, RulesError> {
        Self::compile_with(RuleFile::stock(), files, zone)
    }

    /// A compiler that is ready to put `files` over `stock`. They may include each other.
    pub fn compiler(
        stock: &[RuleFile],
        files: &[RuleFile],
        zone: &Zone,
    ) -> Result<Compiler, RulesError> {
        let mut compiler = with_calendar(Compiler::new(), zone).includes(Among(files.to_vec()));
        for file in with_replacements(stock, files)? {
            compiler = compiler.library(&file.name, &file.text);
        }
        for file in files.iter().filter(|file| file.replaces().is_none()) {
            compiler = compiler.file(&file.name, &file.text);
        }
        Ok(compiler)
    }

    /// Compiles `files` over a stock pack of the caller's.
    pub fn compile_with(
        stock: Vec<RuleFile>,
        files: &[RuleFile],
        zone: &Zone,
    ) -> Result<Self, RulesError> {
        let program = Self::compiler(&stock, files, zone)?.compile()?;
        if !files.is_empty() {
            crate::settings::check(&program)?;
        }
        let [merged, belief, conflict] = STORED.map(|name| stock_relation(&program, name));
        let stored = [merged?, belief?, conflict?];
        let text = |file: usize| program.files[file].text.as_str();
        let belief_texts = Vec::from_iter(files_behind(&program, &stored).into_iter().map(text));
        let is_stock = |text: &&str| STOCK_FILES.iter().any(|stock| stock.1 == *text);
        Ok(Self {
            is_key_local: belief_texts.iter().all(is_stock),
            digest: digest((0..program.files.len()).map(text).collect()),
            belief_digest: digest(belief_texts),
            program,
            stored,
            zone: zone.clone(),
            over_given_merges: OnceLock::new(),
            over_stored_beliefs: OnceLock::new(),
        })
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    /// The program without the rules for `merged`, `belief` and `conflict_member`, which
    /// [`crate::Run::load_merges`] and [`crate::Run::load_beliefs`] fill instead.
    pub fn over_stored_beliefs(&self) -> &Program {
        self.over_stored_beliefs.get_or_init(|| self.program.given(&self.stored))
    }

    pub(crate) fn over_given_merges(&self) -> &Program {
        self.over_given_merges.get_or_init(|| self.program.given(&self.stored[..1]))
    }

    /// Changes when any rule does. It ignores where the files were found.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Changes only with the files on which facts and conflicts depend.
    pub fn belief_digest(&self) -> Digest {
        self.belief_digest
    }

    /// Whether beliefs about one subject and one group of rival predicates are known to depend on
    /// no other claims. The stock rules see to that; of any change to them we cannot tell.
    pub fn is_key_local(&self) -> bool {
        self.is_key_local
    }
}

fn digest(mut texts: Vec<&str>) -> Digest {
    texts.sort_unstable();
    texts.into_iter().fold(Digest::default(), Digest::text)
}

/// The stock ontology, which a world's own extends.
pub fn stock_ontology() -> &'static Ontology {
    // A test holds the embedded text to this type.
    static STOCK: LazyLock<Ontology> =
        LazyLock::new(|| serde_saphyr::from_str(STOCK_ONTOLOGY).unwrap_or_default());
    &STOCK
}

/// The stock relation of this name, even if a user's declaration shadows it.
pub(crate) fn stock_relation(program: &Program, name: &str) -> Result<RelationId, RulesError> {
    program.library_relation(name).ok_or_else(|| RulesError::stock(name, "is not declared"))
}

fn with_replacements<'a>(
    stock: &'a [RuleFile],
    files: &'a [RuleFile],
) -> Result<Vec<&'a RuleFile>, RulesError> {
    let mut chosen: Vec<Option<&RuleFile>> = vec![None; stock.len()];
    for (file, target) in files.iter().filter_map(|file| Some((file, file.replaces()?.to_owned())))
    {
        let Some(index) = stock.iter().position(|stock| stock.name == target) else {
            let known =
                stock.iter().map(|stock| stock.name.as_str()).collect::<Vec<_>>().join(", ");
            return Err(RulesError::NoSuchStockFile { file: file.name.clone(), target, known });
        };
        if let Some(first) = chosen[index].replace(file) {
            return Err(RulesError::ReplacedTwice {
                first: first.name.clone(),
                second: file.name.clone(),
                target,
            });
        }
    }
    Ok(chosen
        .into_iter()
        .zip(stock)
        .map(|(replacement, stock)| replacement.unwrap_or(stock))
        .collect())
}

/// The files that hold a declaration or a rule on which `relations` depend.
fn files_behind(program: &Program, relations: &[RelationId]) -> Vec<usize> {
    let mut needed = program.needs(relations);
    // A setting is declared beside the rules that read it, so other files' declarations are idle.
    program.library_relation("declare_setting").into_iter().for_each(|id| needed[id] = false);
    let mut files = Vec::new();
    for (relation, _) in program.relations.iter().zip(&needed).filter(|(_, needed)| **needed) {
        files.push(relation.span.file);
        if let RelationKind::Computed(operator) = &relation.kind {
            files.push(operator.span.file);
        }
    }
    files.extend(
        program.rules.iter().filter(|rule| needed[rule.head.relation]).map(|rule| rule.span.file),
    );
    files.extend(
        program
            .subsumptions
            .iter()
            .filter(|rule| needed[rule.dominated.relation])
            .map(|rule| rule.span.file),
    );
    files.sort_unstable();
    files.dedup();
    files
}

#[cfg(test)]
mod tests {
    use lifeworld_core::{Cardinality, Name};

    use super::*;

    fn pack(texts: &[&str]) -> Result<Pack, RulesError> {
        let file =
            |(text, n): (&&str, u8)| RuleFile { name: format!("{n}.dl"), text: (*text).to_owned() };
        Pack::compile(&texts.iter().zip(1..).map(file).collect::<Vec<_>>(), &Zone::UTC)
    }

    fn replacement(name: &str) -> String {
        let text = STOCK_FILES.iter().find(|file| file.0 == name).unwrap().1;
        format!("// replaces {name}\n{text}")
    }

    #[test]
    fn rules_on_top_of_beliefs_leave_them_local() {
        let stock = pack(&[]).unwrap();
        let user = ".decl local(who: symbol)\nlocal(x) :- holds(x, \"lives_in\", \"Bath\").";
        let extended = pack(&[user, &replacement("stock/present.dl")]).unwrap();
        assert!(stock.is_key_local() && extended.is_key_local());
        assert_eq!(stock.belief_digest().hex(), extended.belief_digest().hex());
        assert_ne!(stock.digest().hex(), extended.digest().hex());
    }

    #[test]
    fn a_change_beneath_beliefs_is_not_known_to_be_local() {
        let stock = pack(&[]).unwrap();
        for text in [replacement("stock/beliefs/judging.dl"), "vetoed(\"lives_in\").".to_owned()] {
            let changed = pack(&[&text]).unwrap();
            assert!(!changed.is_key_local());
            assert_ne!(stock.belief_digest().hex(), changed.belief_digest().hex());
        }
    }

    #[test]
    fn a_replacement_must_name_one_stock_file() {
        let error = |texts: &[&str]| pack(texts).unwrap_err().to_string();
        assert!(
            error(&["// replaces stock/nothing.dl"])
                .starts_with("1.dl says that it replaces stock/nothing.dl, but")
        );
        let present = replacement("stock/present.dl");
        assert_eq!(error(&[&present, &present]), "1.dl and 2.dl both replace stock/present.dl");
        assert!(pack(&["// replaces the rules of last year"]).is_ok());
    }

    #[test]
    fn the_stock_ontology_is_well_formed() {
        let ontology: Ontology = serde_saphyr::from_str(STOCK_ONTOLOGY).unwrap();
        assert_eq!(ontology.predicate("born_on").cardinality(), Cardinality::Fixed);
        for (name, predicate) in &ontology.predicates {
            assert_eq!(&Name::predicate(name).unwrap(), name);
            assert!(
                predicate.excludes().iter().all(|other| ontology.predicates.contains_key(other)),
                "{name}"
            );
            assert!(
                !predicate.is_sensitive() || predicate.life_area.is_some(),
                "no consent could reveal {name}"
            );
        }
        assert!(
            ontology.types.values().flatten().all(|parent| ontology.types.contains_key(parent))
        );
    }
}
