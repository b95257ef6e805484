//! One evaluation: typed values into relations, and typed rows out.

use std::sync::Arc;

use lifeworld_core::{Cell, ColumnType, Name, Table, Time};
use lifeworld_datalog::engine::{Database, Limit, Options, Profile, evaluate};
use lifeworld_datalog::explain::{Explainer, Wording};
use lifeworld_datalog::program::{Column, Program, RelationId};
use lifeworld_datalog::rows::Rows;
use lifeworld_datalog::symbols::Symbols;
use lifeworld_datalog::value::{Type, Word, from_float, from_number, to_float, to_number};

use crate::pack::stock_relation;
use crate::{Deadline, RulesError};

thread_local! {
    static WORK_DONE: std::cell::Cell<[u64; 2]> = const { std::cell::Cell::new([0; 2]) };
}

/// A value on its way into a relation. Times, durations and flags are numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum<'a> {
    Text(&'a str),
    /// Text whose allocation the results can share.
    Name(&'a Name),
    Number(i64),
    Float(f64),
}

macro_rules! datum_from {
    ($($value:ident: $ty:ty => $datum:expr,)*) => {$(
        impl<'a> From<$ty> for Datum<'a> {
            fn from($value: $ty) -> Self {
                $datum
            }
        }
    )*};
}

datum_from! {
    text: &'a str => Self::Text(text),
    text: &'a String => Self::Text(text),
    name: &'a Name => Self::Name(name),
    number: i64 => Self::Number(number),
    flag: bool => Self::Number(flag.into()),
    time: Time => Self::Number(time.micros()),
    float: f64 => Self::Float(float),
}

/// The inputs of one evaluation of a program.
pub struct Run<'p> {
    program: &'p Program,
    symbols: Symbols,
    /// By symbol, for those that came as a [`Name`].
    names: Vec<Option<Name>>,
    inputs: Vec<(RelationId, Rows)>,
    deadline: Option<Deadline>,
}

impl<'p> Run<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            symbols: Symbols::seeded(&program.symbols),
            names: Vec::new(),
            inputs: Vec::new(),
            deadline: None,
        }
    }

    /// Stops at `deadline`, if no timeout in its options comes sooner.
    pub fn until(self, deadline: Option<Deadline>) -> Self {
        Self { deadline, ..self }
    }

    pub fn program(&self) -> &'p Program {
        self.program
    }

    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// Adds rows to a stock relation. Write one as `[name.into(), time.into(), 0.5.into()]`.
    pub fn insert<'a, R: AsRef<[Datum<'a>]>>(
        &mut self,
        relation: &str,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<(), RulesError> {
        self.insert_into(stock_relation(self.program, relation)?, rows)
    }

    /// Adds rows to any relation.
    pub fn insert_into<'a, R: AsRef<[Datum<'a>]>>(
        &mut self,
        id: RelationId,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<(), RulesError> {
        let (rows, arity) = (rows.into_iter(), self.program.relations[id].columns.len());
        let (mut words, mut count) = (Vec::with_capacity(arity * rows.size_hint().0), 0);
        for row in rows {
            self.encode(id, row.as_ref(), &mut words)?;
            count += 1;
        }
        self.insert_encoded(id, words, count);
        Ok(())
    }

    /// Appends the words of one row.
    fn encode(
        &mut self,
        id: RelationId,
        row: &[Datum],
        words: &mut Vec<Word>,
    ) -> Result<(), RulesError> {
        let relation = &self.program.relations[id];
        if row.len() != relation.columns.len() {
            return Err(RulesError::stock(
                &relation.name,
                format!("must have {} columns", row.len()),
            ));
        }
        for (&datum, column) in row.iter().zip(&relation.columns) {
            words.push(match (datum, column.ty) {
                (Datum::Text(text), Type::Symbol) => self.symbols.intern_mut(text),
                (Datum::Name(name), Type::Symbol) => self.intern(name),
                (Datum::Number(number), Type::Number | Type::Unsigned) => from_number(number),
                (Datum::Float(float), Type::Float) => from_float(float),
                _ => {
                    let problem = format!("cannot hold {datum:?} in its column `{}`", column.name);
                    return Err(RulesError::stock(&relation.name, problem));
                }
            });
        }
        Ok(())
    }

    fn insert_encoded(&mut self, id: RelationId, words: Vec<Word>, count: usize) {
        let mut rows = Rows::new(0);
        match self.program.relations[id].columns.len() {
            0 => (0..count).for_each(|_| rows.push(&[])),
            arity => rows = Rows::from_words(arity, words),
        }
        self.insert_words(id, rows);
    }

    /// Adds rows whose symbols come from [`Self::symbols`].
    pub fn insert_words(&mut self, id: RelationId, rows: Rows) {
        if !rows.is_empty() {
            self.inputs.push((id, rows));
        }
    }

    /// Adds a stored table to the stock relation of its name. A missing time is an open end in a
    /// column called `to`, `end` or `until`, or one ending so after a `_`, and else an open start.
    pub fn load_table(&mut self, table: &Table) -> Result<(), RulesError> {
        let is_end = |name: &str| matches!(name.rsplit('_').next(), Some("to" | "end" | "until"));
        let rows = table.rows().map(|row| {
            let cells =
                row.iter().zip(&table.columns).map(|(cell, column)| match (cell, column.ty) {
                    (Cell::Text(name), _) => name.into(),
                    (&Cell::Integer(number), _) => number.into(),
                    (&Cell::Float(float), _) => float.into(),
                    (&Cell::Boolean(flag), _) => flag.into(),
                    (&Cell::Time(time), _) => time.into(),
                    (Cell::Null, ColumnType::Time) if is_end(&column.name) => Time::FOREVER.into(),
                    (Cell::Null, ColumnType::Time) => Time::BEGINNING.into(),
                    (Cell::Null, ColumnType::Text) => "".into(),
                    (Cell::Null, ColumnType::Float) => 0.0.into(),
                    (Cell::Null, ColumnType::Integer | ColumnType::Boolean) => 0.into(),
                });
            cells.collect::<Vec<Datum<'_>>>()
        });
        self.insert(&table.name, rows)
    }

    /// Derives `wanted`. Other relations may be dropped as soon as nothing more reads them.
    pub fn evaluate(self, wanted: &[RelationId]) -> Result<Results<'p>, RulesError> {
        self.evaluate_with(&Options { wanted: Some(wanted.to_vec()), ..Options::default() })
    }

    /// How many times this thread has run rules so far, and how many rows it has given them.
    pub fn work_done() -> [u64; 2] {
        WORK_DONE.get()
    }

    pub fn evaluate_with(self, options: &Options) -> Result<Results<'p>, RulesError> {
        let rows: usize = self.inputs.iter().map(|(_, rows)| rows.len()).sum();
        let given = self.inputs_of(&self.program.derived());
        let mut database = Database::with_symbols(self.program, Arc::new(self.symbols));
        for (id, rows) in self.inputs {
            database.insert(id, rows);
        }
        let timeout = self.deadline.map(Deadline::left).into_iter().chain(options.timeout).min();
        let options = Options { timeout, ..options.clone() };
        let profile = evaluate(self.program, &mut database, &options).map_err(|mut error| {
            let passed = self.deadline.filter(|deadline| deadline.left().is_zero());
            if let (Limit::Time(reported), Some(deadline)) = (&mut error.limit, passed) {
                *reported = deadline.allowed;
            }
            error
        })?;
        let [runs, before] = WORK_DONE.get();
        WORK_DONE.set([runs + 1, before + rows as u64]);
        Ok(Results { program: self.program, database, given, names: self.names, profile })
    }

    /// What was inserted so far, by relation, for an evaluator other than the fast one.
    pub fn inputs(&self) -> Vec<Rows> {
        self.inputs_of(&vec![true; self.program.relations.len()])
    }

    fn inputs_of(&self, chosen: &[bool]) -> Vec<Rows> {
        let mut all: Vec<_> = self
            .program
            .relations
            .iter()
            .map(|relation| Rows::new(relation.columns.len()))
            .collect();
        for (id, rows) in self.inputs.iter().filter(|input| chosen[input.0]) {
            rows.iter().for_each(|row| all[*id].push(row));
        }
        all
    }

    fn intern(&mut self, name: &Name) -> Word {
        let word = self.symbols.intern_mut(name);
        if self.names.len() <= word as usize {
            self.names.resize(word as usize + 1, None);
        }
        self.names[word as usize].get_or_insert_with(|| name.clone());
        word
    }
}

/// The relations after an evaluation.
pub struct Results<'p> {
    program: &'p Program,
    database: Database,
    /// The inputs of relations that also have rules, which a proof must tell from what was derived.
    given: Vec<Rows>,
    names: Vec<Option<Name>>,
    profile: Profile,
}

impl<'p> Results<'p> {
    pub fn program(&self) -> &'p Program {
        self.program
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    /// Only for an evaluation that kept every relation.
    pub fn explainer<'a>(&'a self, wording: &'a dyn Wording) -> Explainer<'a> {
        Explainer::new(self.program, &self.database, &self.given, wording)
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// A relation's rows in the order of their values.
    pub fn table(&self, id: RelationId) -> Table {
        let relation = &self.program.relations[id];
        let columns: Vec<_> = relation
            .columns
            .iter()
            .map(|column| (column.name.as_str(), column_type(column)))
            .collect();
        let mut table = Table::new(&relation.name, &columns);
        for row in self.database.sorted_rows(id).iter() {
            table.push(row.iter().zip(&columns).map(|(&word, column)| self.cell(word, column.1)));
        }
        table
    }

    /// The table of a stock relation.
    pub fn stock_table(&self, relation: &str) -> Result<Table, RulesError> {
        Ok(self.table(stock_relation(self.program, relation)?))
    }

    pub fn cell(&self, word: Word, ty: ColumnType) -> Cell {
        match ty {
            ColumnType::Text => Cell::Text(self.name(word)),
            ColumnType::Integer => Cell::Integer(to_number(word)),
            ColumnType::Float => Cell::Float(to_float(word)),
            ColumnType::Boolean => Cell::Boolean(word != 0),
            ColumnType::Time => Time::from_micros(to_number(word)).into(),
        }
    }

    /// The text of a symbol.
    pub fn name(&self, word: Word) -> Name {
        match self.names.get(word as usize) {
            Some(Some(name)) => name.clone(),
            _ => Name::trusted(self.database.symbols().text(word)),
        }
    }
}

/// How a column's values are shown and stored. A duration is a number of microseconds.
pub fn column_type(column: &Column) -> ColumnType {
    match (column.ty, column.type_name.as_str()) {
        (Type::Symbol, _) => ColumnType::Text,
        (Type::Float, _) => ColumnType::Float,
        (Type::Number, "Time") => ColumnType::Time,
        (Type::Number, "Flag") => ColumnType::Boolean,
        (Type::Number | Type::Unsigned, _) => ColumnType::Integer,
    }
}
