//! The stock rules, compiled together with a user's.

use std::sync::{LazyLock, OnceLock};

use lifeworld_core::{Digest, Ontology, Zone};
use lifeworld_datalog::compile::Compiler;
use lifeworld_datalog::program::{Program, RelationId, RelationKind};

use crate::additions::leave_judging_alone;
use crate::includes::Among;
use crate::locality::is_key_local;
use crate::{RulesError, STOCK_FILES, STOCK_ONTOLOGY, with_calendar};

/// What the belief rules conclude, and a world stores.
pub(crate) const STORED: [&str; 3] = ["merged", "belief", "conflict_member"];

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

/// How far the claims of one key bear on beliefs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reach {
    /// Only on a stretch of that key, as the stock rules promise.
    Stock,
    /// Likewise, though users' rules set terms or retract claims.
    Stretch,
    Key,
    World,
}

/// The stock rules alone are compiled only when they are first run, and then only those needed.
#[derive(Debug)]
pub struct Pack {
    program: OnceLock<Program>,
    reach: Reach,
    digest: Digest,
    belief_digest: Digest,
    zone: Zone,
    over_given_merges: OnceLock<Program>,
    over_stored_beliefs: OnceLock<Program>,
}

impl Pack {
    /// `zone` is the one in which rules read dates and find local days.
    pub fn compile(files: &[RuleFile], zone: &Zone) -> Result<Self, RulesError> {
        if files.is_empty() {
            return Ok(Self::stock(zone));
        }
        Self::compile_with(RuleFile::stock(), files, zone)
    }

    fn stock(zone: &Zone) -> Self {
        let behind_beliefs = STOCK_FILES.iter().filter(|it| is_behind_beliefs(it.0));
        Self {
            program: OnceLock::new(),
            reach: Reach::Stock,
            digest: digest(STOCK_FILES.iter().map(|it| it.1).collect()),
            belief_digest: digest(behind_beliefs.map(|it| it.1).collect()),
            zone: zone.clone(),
            over_given_merges: OnceLock::new(),
            over_stored_beliefs: OnceLock::new(),
        }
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
        if files.iter().any(|file| file.replaces().is_some()) {
            crate::replaced::check_columns(
                &Self::compiler(&stock, &[], zone)?.compile()?,
                &program,
            )?;
        }
        if !files.is_empty() {
            crate::settings::check(&program)?;
        }
        let stored = STORED.iter().map(|name| stock_relation(&program, name));
        let stored = stored.collect::<Result<Vec<_>, _>>()?;
        let behind = files_behind(&program, &stored);
        let text = |file: usize| program.files[file].text.as_str();
        // A replacement also changes beliefs by the rules that it leaves out.
        let chosen = with_replacements(&stock, files)?.into_iter().zip(&stock);
        let chosen = chosen.filter(|it| is_behind_beliefs(&it.1.name)).map(|it| it.0.text.as_str());
        let chosen = Vec::from_iter(chosen);
        let belief_digest =
            digest(behind.iter().map(|&it| text(it)).chain(chosen.clone()).collect());

        let as_stock = Self::stock(zone);
        let is_stock = |file| STOCK_FILES.iter().any(|stock| stock.1 == text(file));
        let reach = if belief_digest.finish() == as_stock.belief_digest.finish() {
            Reach::Stock
        } else if digest(chosen).finish() == as_stock.belief_digest.finish()
            && leave_judging_alone(&program, &stored, is_stock)
        {
            Reach::Stretch
        } else if is_key_local(&program, is_stock) {
            Reach::Key
        } else {
            Reach::World
        };
        let digest = digest((0..program.files.len()).map(text).collect());
        Ok(Self { program: program.into(), reach, digest, belief_digest, ..as_stock })
    }

    pub fn program(&self) -> &Program {
        self.program.get_or_init(|| self.compile_stock(|_| true))
    }

    #[expect(clippy::panic, reason = "the text is embedded, and tests hold that it compiles")]
    fn compile_stock(&self, is_wanted: fn(&str) -> bool) -> Program {
        let wanted = STOCK_FILES.iter().filter(|it| is_wanted(it.0));
        let compiler = with_calendar(Compiler::new(), &self.zone);
        wanted
            .fold(compiler, |all, it| all.library(it.0, it.1))
            .compile()
            .unwrap_or_else(|mistakes| panic!("a stock rule is wrong: {mistakes}"))
    }

    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    /// The program without the rules for `merged`, `belief` and `conflict_member`, which
    /// [`crate::Run::load_merges`] and [`crate::Run::load_beliefs`] fill instead.
    pub fn over_stored_beliefs(&self) -> &Program {
        self.over_stored_beliefs.get_or_init(|| given(self.program(), &STORED))
    }

    pub(crate) fn over_given_merges(&self) -> &Program {
        self.over_given_merges.get_or_init(|| {
            let alone = self.has_stock_beliefs().then(|| self.compile_stock(judges_claims));
            given(alone.as_ref().unwrap_or_else(|| self.program()), &STORED[..1])
        })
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
    /// no other claims.
    pub fn is_key_local(&self) -> bool {
        self.reach != Reach::World
    }

    /// Whether no rule of the user's has a part in beliefs.
    pub fn has_stock_beliefs(&self) -> bool {
        self.reach == Reach::Stock
    }

    /// Whether claims are judged as the stock rules judge them, so that a write bears on a stretch.
    pub fn keeps_stretches(&self) -> bool {
        matches!(self.reach, Reach::Stock | Reach::Stretch)
    }
}

/// Whether a stock file is needed to get from claims to beliefs, once names are merged.
fn judges_claims(file: &str) -> bool {
    file.starts_with("stock/beliefs/") || matches!(file, "stock/ledger.dl" | "stock/settings.dl")
}

fn is_behind_beliefs(file: &str) -> bool {
    judges_claims(file) || file == "stock/knowledge/entities.dl"
}

fn given(program: &Program, relations: &[&str]) -> Program {
    program.given(&Vec::from_iter(relations.iter().filter_map(|it| program.library_relation(it))))
}

fn digest(mut texts: Vec<&str>) -> Digest {
    texts.sort_unstable();
    texts.dedup();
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
        assert!(stock.has_stock_beliefs() && extended.has_stock_beliefs());
        assert_eq!(stock.belief_digest().hex(), extended.belief_digest().hex());
        assert_ne!(stock.digest().hex(), extended.digest().hex());
    }

    #[test]
    fn a_change_beneath_beliefs_is_noticed() {
        let stock = pack(&[]).unwrap();
        for text in [replacement("stock/beliefs/judging.dl"), "vetoed(\"lives_in\").".to_owned()] {
            let changed = pack(&[&text]).unwrap();
            assert!(!changed.has_stock_beliefs());
            assert_ne!(stock.belief_digest().hex(), changed.belief_digest().hex());
        }
    }

    #[test]
    fn the_belief_rules_compile_alone_and_lack_nothing() {
        let (lazy, whole) = (pack(&[]).unwrap(), pack(&["// Nothing."]).unwrap());
        let count = |program: &Program| {
            let wanted = ["belief", "conflict_member", "claim_span"];
            let needed = program.needs(&wanted.map(|it| stock_relation(program, it).unwrap()));
            let declarations = program.library_relation("declare_setting");
            let heads = program.rules.iter().map(|rule| rule.head.relation);
            heads.filter(|&id| needed[id] && Some(id) != declarations).count()
        };
        assert_eq!(count(lazy.over_given_merges()), count(&given(whole.program(), &STORED[..1])));
        assert!(lazy.program.get().is_none() && whole.has_stock_beliefs());
        assert_eq!(lazy.program().rules.len(), whole.program().rules.len());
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
