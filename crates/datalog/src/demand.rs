//! The demand transformation: a program that derives only what some relations need.
//!
//! Each way in which a relation is asked for gets a *version* of it. Constants are written into the
//! version's rules. Values that earlier premises find reach it through a *demand* relation, as in
//! magic sets. Two restrictions keep the result stratified and finite:
//!
//! - Negations, aggregates and operators pass constants only. A version that takes only constants
//!   shares no demand relation with its callers, so it cannot come to depend on them.
//! - Only atoms pass values on, never arithmetic, so a demand holds no value that is not stored.

use rustc_hash::FxHashMap;

use crate::binding::constants;
use crate::compile::Pattern;
use crate::compile::stratify::stratify;
use crate::dependency::visit_atoms;
use crate::engine::{Database, EvalError, Options, evaluate};
use crate::program::{
    Atom, Comparator, Comparison, Expr, Literal, Program, Relation, RelationId, RelationKind, Rule,
    Term,
};
use crate::value::Word;

/// Past this many versions of one relation, it is derived whole.
const MOST_VERSIONS: usize = 32;

pub struct Demanded {
    /// Gives the wanted relations all of their tuples. The others keep their ids, but may stay empty.
    pub program: Program,
    /// A given tuple that fits none of these cannot affect the result, and need not be loaded.
    pub reads: Vec<Pattern>,
    /// Each version, and the relation that it is a part of.
    parts: Vec<(RelationId, RelationId)>,
}

impl Demanded {
    /// The results of [`Self::program`] as relations of `source`, the program that it came from.
    ///
    /// They are incomplete, but enough to prove any tuple in them by the rules as they were written:
    /// what such a rule negates or aggregates was asked for by constants alone, and so is all there.
    pub fn gather(&self, source: &Program, results: &Database) -> Result<Database, EvalError> {
        let bare = source.sliced(&[]);
        let mut gathered = Database::with_symbols(&bare, results.symbols().clone());
        let own = (0..source.relations.len()).map(|relation| (relation, relation));
        for (part, whole) in
            own.chain(self.parts.iter().copied()).filter(|pair| results.len(pair.0) > 0)
        {
            gathered.insert(whole, results.rows(part));
        }
        evaluate(&bare, &mut gathered, &Options::default())?;
        Ok(gathered)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Ask {
    Constant(Word),
    Passed,
    Open,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Request {
    relation: RelationId,
    columns: Vec<Ask>,
    /// With passed values: the version that takes only constants, on whose behalf they are passed.
    root: Option<RelationId>,
}

#[derive(Clone, Copy)]
struct Version {
    relation: RelationId,
    demand: Option<RelationId>,
}

struct Rewriter<'p> {
    source: &'p Program,
    fed: &'p [RelationId],
    rules_of: Vec<Vec<&'p Rule>>,
    /// Relations whose tuples depend on each other other than through rules.
    whole: Vec<bool>,
    versions: FxHashMap<Request, Version>,
    counts: Vec<usize>,
    waiting: Vec<(Request, Version)>,
    output: Demanded,
}

/// `fed` are the relations that will be given tuples even though they have rules.
pub fn demand(program: &Program, wanted: &[RelationId], fed: &[RelationId]) -> Demanded {
    let count = program.relations.len();
    let mut rules_of = vec![Vec::new(); count];
    program.rules.iter().for_each(|rule| rules_of[rule.head.relation].push(rule));
    let plain = |relation: &Relation| matches!(relation.kind, RelationKind::Plain);
    let mut whole: Vec<bool> = program.relations.iter().map(|relation| !plain(relation)).collect();
    program.subsumptions.iter().for_each(|rule| whole[rule.dominated.relation] = true);
    for stratum in &program.strata {
        let any = stratum.relations.iter().any(|&relation| whole[relation]);
        stratum.relations.iter().for_each(|&relation| whole[relation] = any);
    }
    let output = Demanded { program: program.sliced(&[]), reads: Vec::new(), parts: Vec::new() };
    let (versions, counts, waiting) = (FxHashMap::default(), vec![0; count], Vec::new());
    let mut rewriter =
        Rewriter { source: program, fed, rules_of, whole, versions, counts, waiting, output };
    for &relation in wanted {
        rewriter.request_whole(relation);
    }
    while let Some((request, version)) = rewriter.waiting.pop() {
        rewriter.define(&request, version);
    }
    let mut output = rewriter.output;
    let cycles = stratify(&mut output.program);
    debug_assert!(cycles.is_empty());
    output
}

impl Rewriter<'_> {
    fn request_whole(&mut self, relation: RelationId) -> Version {
        let open = vec![Ask::Open; self.source.relations[relation].columns.len()];
        self.request(relation, open, relation)
    }

    fn request(&mut self, relation: RelationId, columns: Vec<Ask>, root: RelationId) -> Version {
        let is_open = columns.iter().all(|&ask| ask == Ask::Open);
        let root = columns.contains(&Ask::Passed).then_some(root);
        let request = Request { relation, columns, root };
        if let Some(&version) = self.versions.get(&request) {
            return version;
        }
        if !is_open && self.whole[relation] {
            return self.request_whole(relation);
        }
        let version = if is_open || self.rules_of[relation].is_empty() {
            Version { relation, demand: None }
        } else if self.counts[relation] == MOST_VERSIONS {
            return self.request_whole(relation);
        } else {
            self.counts[relation] += 1;
            let passed = |column: usize| request.columns[column] == Ask::Passed;
            let demand = root.map(|_| self.declare(relation, "demand", passed));
            let part = self.declare(relation, "version", |_| true);
            self.output.parts.push((part, relation));
            Version { relation: part, demand }
        };
        self.versions.insert(request.clone(), version);
        self.waiting.push((request, version));
        version
    }

    /// A new relation with some of the columns of `like`.
    fn declare(
        &mut self,
        like: RelationId,
        role: &str,
        keep: impl Fn(usize) -> bool,
    ) -> RelationId {
        let (source, relations) =
            (&self.source.relations[like], &mut self.output.program.relations);
        let kept = (0..source.columns.len()).filter(|&column| keep(column));
        let columns = kept.map(|column| source.columns[column].clone()).collect();
        let name = format!("_{}#{role}{}", source.name, self.counts[like]);
        relations.push(Relation::new(name, columns, source.span));
        relations.len() - 1
    }

    fn define(&mut self, request: &Request, version: Version) {
        let (id, source) = (request.relation, self.source);
        let relation = &source.relations[id];
        let computed = matches!(relation.kind, RelationKind::Computed(_));
        let is_fed = self.fed.contains(&id) || !relation.inputs.is_empty();
        if is_fed || self.rules_of[id].is_empty() && !computed {
            let constant =
                |ask: &Ask| if let Ask::Constant(word) = *ask { Some(word) } else { None };
            let read =
                Pattern { relation: id, columns: request.columns.iter().map(constant).collect() };
            if !self.output.reads.contains(&read) {
                self.output.reads.push(read);
            }
        }
        if version.relation == id {
            self.keep_definition(id);
        } else if is_fed {
            let copy = Rule::copying(relation, id, id);
            self.specialise(&copy, request, version, false);
        }
        for rule in self.rules_of[id].clone() {
            self.specialise(rule, request, version, true);
        }
    }

    /// Restores what defines a relation besides its rules.
    fn keep_definition(&mut self, id: RelationId) {
        let source = self.source;
        self.output.program.relations[id].kind = source.relations[id].kind.clone();
        if let RelationKind::Computed(operator) = &source.relations[id].kind {
            operator.inputs.iter().for_each(|&input| _ = self.request_whole(input));
        }
        for rule in source.subsumptions.iter().filter(|rule| rule.dominated.relation == id) {
            visit_atoms(&rule.body, &mut |atom, _| _ = self.request_whole(atom.relation));
            self.output.program.subsumptions.push(rule.clone());
        }
    }

    /// Adds `rule` to `version`. With `redirect`, its premises get versions of their own.
    fn specialise(&mut self, rule: &Rule, request: &Request, version: Version, redirect: bool) {
        let mut rule = rule.clone();
        rule.head.relation = version.relation;
        let mut passed = Vec::new();
        for (&term, &ask) in rule.head.args.iter().zip(&request.columns) {
            match (term, ask) {
                (Term::Constant(own), Ask::Constant(asked)) if own != asked => return,
                (Term::Variable(variable), Ask::Constant(word)) => {
                    rule.body.push(Literal::Comparison(Comparison {
                        comparator: Comparator::Equal,
                        ty: rule.variables[variable].ty,
                        left: Expr::Variable(variable),
                        right: Expr::Constant(word),
                        span: rule.head.span,
                    }));
                }
                (_, Ask::Passed) => passed.push(term),
                _ => {}
            }
        }
        let guard =
            version.demand.map(|relation| Atom { relation, args: passed, span: rule.head.span });
        if redirect {
            let known = constants(&rule.body, rule.variables.len());
            let root = request.root.unwrap_or(version.relation);
            let passes = !self.whole[request.relation];
            self.redirect_atoms(&mut rule, guard.clone(), &known, passes.then_some(root));
            self.redirect_others(&mut rule.body, &known, false);
        }
        rule.body.extend(guard.map(Literal::Positive));
        self.output.program.rules.push(rule);
    }

    /// Takes the positive atoms in the order that passes the most values on, if there is a `root`.
    fn redirect_atoms(
        &mut self,
        rule: &mut Rule,
        guard: Option<Atom>,
        known: &[Option<Word>],
        root: Option<RelationId>,
    ) {
        let mut found = vec![false; rule.variables.len()];
        guard.iter().flat_map(Atom::variables).for_each(|variable| found[variable] = true);
        let mut earlier: Vec<Literal> = guard.map(Literal::Positive).into_iter().collect();
        let mut atoms: Vec<&mut Atom> = Vec::new();
        for literal in rule.body.iter_mut().rev() {
            if let Literal::Positive(atom) = literal {
                write_constants(atom, known);
                atoms.push(atom);
            }
        }
        let narrowness = |atom: &Atom, found: &[bool]| {
            let asks = asks(atom, found);
            (asks.contains(&Ask::Passed), asks.iter().filter(|&&ask| ask != Ask::Open).count())
        };
        while let Some(next) = (0..atoms.len()).max_by_key(|&at| narrowness(atoms[at], &found)) {
            let atom = atoms.remove(next);
            let columns = asks(atom, &found);
            let version = self.request(atom.relation, columns.clone(), root.unwrap_or_default());
            if let Some(relation) = version.demand {
                let passed = atom.args.iter().zip(&columns).filter(|pair| *pair.1 == Ask::Passed);
                let head =
                    Atom { relation, args: passed.map(|pair| *pair.0).collect(), span: atom.span };
                let (body, variables) = (earlier.clone(), rule.variables.clone());
                self.output.program.rules.push(Rule { head, body, variables, span: rule.span });
            }
            atom.relation = version.relation;
            // All the values of an atom that nothing narrows are no restriction worth passing on.
            if root.is_some() && columns.iter().any(|&ask| ask != Ask::Open) {
                atom.variables().for_each(|variable| found[variable] = true);
                earlier.push(Literal::Positive(atom.clone()));
            }
        }
    }

    /// Gives the atoms under a negation or an aggregate versions that take constants only.
    fn redirect_others(&mut self, body: &mut [Literal], known: &[Option<Word>], inside: bool) {
        for literal in body {
            match literal {
                Literal::Positive(_) if !inside => {}
                Literal::Positive(atom) | Literal::Negative(atom) => {
                    let ask = |term: &Term| term.value(known).map_or(Ask::Open, Ask::Constant);
                    let columns = atom.args.iter().map(ask).collect();
                    atom.relation = self.request(atom.relation, columns, atom.relation).relation;
                }
                Literal::Aggregate(aggregate) => {
                    let own = constants(&aggregate.body, known.len());
                    let known: Vec<_> =
                        known.iter().zip(own).map(|(outer, own)| outer.or(own)).collect();
                    self.redirect_others(&mut aggregate.body, &known, true);
                }
                Literal::Comparison(_) | Literal::Range(_) => {}
            }
        }
    }
}

fn write_constants(atom: &mut Atom, known: &[Option<Word>]) {
    for term in &mut atom.args {
        *term = term.value(known).map_or(*term, Term::Constant);
    }
}

fn asks(atom: &Atom, found: &[bool]) -> Vec<Ask> {
    let ask = |term: &Term| match *term {
        Term::Constant(word) => Ask::Constant(word),
        Term::Variable(variable) if found[variable] => Ask::Passed,
        _ => Ask::Open,
    };
    atom.args.iter().map(ask).collect()
}
