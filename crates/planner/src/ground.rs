//! Grounding: from actions with variables to the instances that could ever apply.
//!
//! Each schema is a rule. With its negations of changing facts left out, and its added atoms fed
//! back as facts, the rules form a recursive program whose fixpoint holds every such instance. The
//! Datalog engine runs it, so the join order is its business. PDDL and workspaces both come here.

use std::sync::Arc;
use std::time::Duration;

use lifeworld_datalog::engine::{Database, EvalError, Options, evaluate};
use lifeworld_datalog::program::{
    Atom, Column, Literal, Program, Relation, RelationId, Rule, Span, Stratum, Term, Variable,
};
use lifeworld_datalog::rows::Rows;
use lifeworld_datalog::symbols::Symbols;
use lifeworld_datalog::value::{Type, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::search::{Fact, fact};

/// More than any optimal search could get through, and about a gigabyte.
const MOST_INSTANCES: usize = 3_000_000;
/// Stops a join long before it fills the memory, only to be refused for its size.
const MOST_BYTES: usize = 1 << 30;

/// An action, or with no effects a goal. The terms of its effects are those of its rule.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The arguments of its head are the parameters; the head's relation is not looked at.
    pub rule: Rule,
    pub adds: Vec<Atom>,
    /// These may hold wildcards.
    pub removes: Vec<Atom>,
}

impl Schema {
    pub fn without_effects(rule: Rule) -> Self {
        Self { rule, adds: Vec::new(), removes: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub schema: usize,
    pub args: Vec<Word>,
    pub needs: Vec<Fact>,
    pub adds: Vec<u32>,
    pub removes: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct Grounding {
    /// For each atom that some instance changes, whether it is true at the start.
    pub initial: Vec<bool>,
    /// By schema, and then by the values of their variables.
    pub instances: Vec<Instance>,
    /// Keyed by the relation, then the row.
    atoms: FxHashMap<Box<[Word]>, u32>,
}

#[derive(Debug, thiserror::Error)]
pub enum GroundError {
    #[error("the actions have more than {MOST_INSTANCES} instances, which is too many to search")]
    TooMany,
    #[error("the actions could not be grounded: {0}")]
    Engine(#[from] EvalError),
}

/// What the effects of some schemas can touch: by relation, the constants of each effect.
pub struct Touched(FxHashMap<RelationId, FxHashSet<Vec<Option<Word>>>>);

impl Touched {
    pub fn by(schemas: &[Schema]) -> Self {
        let mut patterns = FxHashMap::<_, FxHashSet<_>>::default();
        for effect in schemas.iter().flat_map(|schema| schema.adds.iter().chain(&schema.removes)) {
            patterns
                .entry(effect.relation)
                .or_default()
                .insert(effect.args.iter().map(|term| term.constant()).collect());
        }
        Self(patterns)
    }

    /// Whether some row that `atom` matches could be added or removed.
    pub fn includes(&self, atom: &Atom) -> bool {
        let agree = |(term, word): (&Term, &Option<Word>)| {
            term.constant().zip(*word).is_none_or(|(a, b)| a == b)
        };
        self.0
            .get(&atom.relation)
            .into_iter()
            .flatten()
            .any(|pattern| atom.args.iter().zip(pattern).all(agree))
    }
}

/// A relation with no rules and no files.
pub fn plain_relation(name: &str, types: impl Iterator<Item = Type>) -> Relation {
    let column = |(index, ty): (usize, Type)| Column {
        name: format!("c{index}"),
        ty,
        type_name: ty.name().to_owned(),
        record: None,
    };
    Relation::new(name.to_owned(), types.enumerate().map(column).collect(), Span::default())
}

/// `schemas` speak of the relations of `source`, whose rows at the start are given by `rows`.
pub fn ground(
    source: &Program,
    symbols: Arc<Symbols>,
    schemas: &[Schema],
    rows: impl Fn(RelationId) -> Rows,
    timeout: Duration,
) -> Result<Grounding, GroundError> {
    let relaxed = Relaxed::new(source, schemas);
    let mut database = Database::with_symbols(&relaxed.program, symbols);
    for (&(original, _), &copy) in &relaxed.copies {
        database.insert(copy, rows(original));
    }
    for (relation, row) in &relaxed.certain {
        let mut rows = Rows::new(row.len());
        rows.push(row);
        database.insert(*relation, rows);
    }
    let mut options = Options { timeout: Some(timeout), ..Options::default() };
    options.memory_limit = options.memory_limit.map(|bytes| bytes.min(MOST_BYTES));
    evaluate(&relaxed.program, &mut database, &options)?;
    if relaxed.shapes.iter().map(|shape| database.len(shape.relation)).sum::<usize>()
        > MOST_INSTANCES
    {
        return Err(GroundError::TooMany);
    }

    let found: Vec<Rows> =
        relaxed.shapes.iter().map(|shape| database.sorted_rows(shape.relation)).collect();
    let mut reader = Reader {
        relaxed: &relaxed,
        database: &database,
        key: Vec::new(),
        grounding: Grounding::default(),
    };
    let all = || {
        found
            .iter()
            .enumerate()
            .flat_map(|(schema, rows)| rows.iter().map(move |row| (schema, row)))
    };
    // Effects first: only then is it known which atoms change, and so which conditions are settled.
    let mut instances: Vec<Instance> =
        all().map(|(schema, row)| reader.effects(schema, row)).collect();
    let mut rows = all();
    instances.retain_mut(|instance| {
        rows.next().is_some_and(|(_, row)| reader.conditions(instance, row))
    });
    Ok(Grounding { instances, ..reader.grounding })
}

/// The recursive program, and how to read instances from its result.
struct Relaxed {
    program: Program,
    /// For a source relation: its rows at the start (`false`), or all it could ever have (`true`).
    copies: FxHashMap<(RelationId, bool), RelationId>,
    shapes: Vec<Shape>,
    /// Rows that are known without evaluation.
    certain: FxHashSet<(RelationId, Vec<Word>)>,
}

/// A schema with its variables replaced by columns of `relation`.
struct Shape {
    relation: RelationId,
    args: Vec<Term>,
    /// The conditions on facts that can change, and the truth they ask for.
    conditions: Vec<(Atom, bool)>,
    adds: Vec<Atom>,
    removes: Vec<Atom>,
}

impl Relaxed {
    fn new(source: &Program, schemas: &[Schema]) -> Self {
        let program = Program {
            symbols: source.symbols.clone(),
            files: source.files.clone(),
            ..Program::default()
        };
        let mut relaxed = Self {
            program,
            copies: FxHashMap::default(),
            shapes: Vec::new(),
            certain: FxHashSet::default(),
        };
        let touched = Touched::by(schemas);
        schemas.iter().for_each(|schema| relaxed.add(source, schema, &touched));
        let Program { relations, rules, strata, .. } = &mut relaxed.program;
        let mut derived = vec![false; relations.len()];
        rules.iter().for_each(|rule| derived[rule.head.relation] = true);
        let (recursive, given): (Vec<_>, Vec<_>) =
            (0..relations.len()).partition(|&id| derived[id]);
        strata.extend(given.into_iter().map(|id| Stratum {
            relations: vec![id],
            rules: Vec::new(),
            recursive: false,
        }));
        strata.push(Stratum {
            relations: recursive,
            rules: (0..rules.len()).collect(),
            recursive: true,
        });
        relaxed
    }

    fn add(&mut self, source: &Program, schema: &Schema, touched: &Touched) {
        let Rule { head, body, mut variables, span } = schema.rule.clone();
        let (mut relaxed_body, mut conditions) = (Vec::new(), Vec::new());
        for mut literal in body {
            match &mut literal {
                Literal::Negative(atom) if touched.includes(atom) => {
                    conditions.push((atom.clone(), false));
                    continue;
                }
                Literal::Positive(atom) if touched.includes(atom) => {
                    // Each row that a wildcard could match makes an instance of its own.
                    for (term, column) in
                        atom.args.iter_mut().zip(&source.relations[atom.relation].columns)
                    {
                        if *term == Term::Any {
                            *term = Term::Variable(variables.len());
                            variables.push(Variable { name: None, ty: column.ty });
                        }
                    }
                    conditions.push((atom.clone(), true));
                    if variables.is_empty() {
                        // It has one instance at most, and pruning finds out whether that can apply.
                        continue;
                    }
                    atom.relation = self.copy(source, atom.relation, true);
                }
                other => self.freeze(source, other),
            }
            relaxed_body.push(literal);
        }

        let mut columns = Vec::new();
        let mut to_columns = |atom: &Atom| {
            let place = |&term| match term {
                Term::Variable(_) => {
                    Term::Variable(columns.iter().position(|&it| it == term).unwrap_or_else(|| {
                        columns.push(term);
                        columns.len() - 1
                    }))
                }
                _ => term,
            };
            Atom { args: atom.args.iter().map(place).collect(), ..*atom }
        };
        let args = to_columns(&head).args;
        let conditions: Vec<_> =
            conditions.iter().map(|(atom, truth)| (to_columns(atom), *truth)).collect();
        let [adds, removes] = [&schema.adds, &schema.removes]
            .map(|atoms| Vec::from_iter(atoms.iter().map(&mut to_columns)));
        for atom in conditions.iter().map(|(atom, _)| atom).chain(&adds).chain(&removes) {
            self.copy(source, atom.relation, false);
            self.copy(source, atom.relation, true);
        }

        let variable = |term: &Term| {
            if let Term::Variable(id) = term { Some(variables[*id].clone()) } else { None }
        };
        let kept: Vec<_> = columns.iter().filter_map(variable).collect();
        let relation = self.program.relations.len();
        self.program.relations.push(plain_relation(
            &source.relations[head.relation].name,
            kept.iter().map(|it| it.ty),
        ));
        if relaxed_body.is_empty() {
            // Some domains are thousands of such actions, which need no rules at all.
            let added = adds.iter().map(|add| {
                (
                    self.copies[&(add.relation, true)],
                    add.args.iter().filter_map(|term| term.constant()).collect(),
                )
            });
            self.certain.extend(added.chain([(relation, Vec::new())]));
            return self.shapes.push(Shape { relation, args, conditions, adds, removes });
        }
        let instance = Atom { relation, args: (0..kept.len()).map(Term::Variable).collect(), span };
        for add in &adds {
            let head = Atom { relation: self.copies[&(add.relation, true)], ..add.clone() };
            self.program.rules.push(Rule {
                head,
                body: vec![Literal::Positive(instance.clone())],
                variables: kept.clone(),
                span,
            });
        }
        self.program.rules.push(Rule {
            head: Atom { relation, args: columns, span },
            body: relaxed_body,
            variables,
            span,
        });
        self.shapes.push(Shape { relation, args, conditions, adds, removes });
    }

    /// Points a literal at the rows there are at the start.
    fn freeze(&mut self, source: &Program, literal: &mut Literal) {
        match literal {
            Literal::Positive(atom) | Literal::Negative(atom) => {
                atom.relation = self.copy(source, atom.relation, false)
            }
            Literal::Aggregate(aggregate) => {
                aggregate.body.iter_mut().for_each(|inner| self.freeze(source, inner))
            }
            Literal::Comparison(_) | Literal::Range(_) => {}
        }
    }

    fn copy(&mut self, source: &Program, original: RelationId, growing: bool) -> RelationId {
        *self.copies.entry((original, growing)).or_insert_with(|| {
            let Relation { name, columns, .. } = &source.relations[original];
            self.program
                .relations
                .push(plain_relation(name, columns.iter().map(|column| column.ty)));
            self.program.relations.len() - 1
        })
    }
}

/// Turns the rows of the relaxed program into instances over numbered atoms.
struct Reader<'a> {
    relaxed: &'a Relaxed,
    database: &'a Database,
    /// The atom at hand: its relation, then its row.
    key: Vec<Word>,
    grounding: Grounding,
}

fn value(term: &Term, row: &[Word]) -> Option<Word> {
    match *term {
        Term::Variable(column) => Some(row[column]),
        Term::Constant(word) => Some(word),
        Term::Any => None,
    }
}

impl Reader<'_> {
    fn effects(&mut self, schema: usize, row: &[Word]) -> Instance {
        let shape = &self.relaxed.shapes[schema];
        let [adds, removes] = [&shape.adds, &shape.removes].map(|atoms| {
            let mut numbers = Vec::with_capacity(atoms.len());
            for atom in atoms {
                self.each_match(atom, row, |reader| numbers.push(reader.number()));
            }
            numbers
        });
        let args = shape.args.iter().filter_map(|term| value(term, row)).collect();
        Instance { schema, args, needs: Vec::new(), adds, removes }
    }

    /// Returns false if the instance asks otherwise of an atom that never changes.
    fn conditions(&mut self, instance: &mut Instance, row: &[Word]) -> bool {
        let mut possible = true;
        for (atom, truth) in &self.relaxed.shapes[instance.schema].conditions {
            self.each_match(atom, row, |reader| {
                match reader.grounding.atoms.get(&reader.key[..]) {
                    Some(&number) => instance.needs.push(fact(number, *truth)),
                    None => possible &= *truth == reader.is_true_at_start(),
                }
            });
        }
        possible
    }

    /// Visits `atom` as `row` fills it in; if it has wildcards, each row that could ever match.
    fn each_match(&mut self, atom: &Atom, row: &[Word], mut visit: impl FnMut(&mut Self)) {
        self.key.clear();
        self.key.push(atom.relation as Word);
        if !atom.args.contains(&Term::Any) {
            self.key.extend(atom.args.iter().filter_map(|term| value(term, row)));
            return visit(self);
        }
        let pattern: Vec<_> = atom.args.iter().map(|term| value(term, row)).collect();
        for found in
            self.database.lookup(self.relaxed.copies[&(atom.relation, true)], &pattern).iter()
        {
            self.key.truncate(1);
            self.key.extend_from_slice(found);
            visit(self);
        }
    }

    fn number(&mut self) -> u32 {
        if let Some(&number) = self.grounding.atoms.get(&self.key[..]) {
            return number;
        }
        let number = self.grounding.initial.len() as u32;
        self.grounding.initial.push(self.is_true_at_start());
        self.grounding.atoms.insert(self.key[..].into(), number);
        number
    }

    fn is_true_at_start(&self) -> bool {
        self.database
            .contains(self.relaxed.copies[&(self.key[0] as RelationId, false)], &self.key[1..])
    }
}
