//! Why a tuple is not there: how far each rule gets, and the premise that stops it.

use std::ops::ControlFlow::{Break, Continue};

use rustc_hash::FxHashSet;

use super::attempt::{Attempt, MOST_EXAMPLES};
use super::search::bind_head;
use super::tree::{Explanation, Line, LineKind};
use super::{Explainer, Tuple};
use crate::compile::Pattern;
use crate::diagnostic::counted;
use crate::operator::Operator;
use crate::program::{Literal, RelationKind, Rule};
use crate::unit::variable_units;
use crate::value::{Type, Word};

/// How many missing premises deep the question is followed.
const LEVELS: usize = 4;
const MOST_COUNTED: usize = 100;

struct Inquiry<'e, 'a> {
    explainer: &'e Explainer<'a>,
    asked: FxHashSet<Pattern>,
    out: Explanation,
}

impl Explainer<'_> {
    pub(super) fn absence(&self, pattern: &Pattern) -> Explanation {
        let mut inquiry =
            Inquiry { explainer: self, asked: FxHashSet::default(), out: Explanation::default() };
        let relation = &self.program.relations[pattern.relation];
        let text = if relation.is_generated() {
            self.program.excerpt(relation.span)
        } else {
            self.pattern_text(pattern.relation, &pattern.columns)
        };
        inquiry.out.lines.push(Line::new(0, LineKind::Missing, text));
        inquiry.missing(pattern, 1, LEVELS);
        if self.is_exhausted() {
            inquiry
                .note(0, "the search took too long and was cut short, so the above may be wrong");
        }
        inquiry.out
    }
}

impl Inquiry<'_, '_> {
    fn note(&mut self, depth: usize, text: impl Into<String>) {
        self.out.lines.push(Line::new(depth, LineKind::Note, text));
    }

    fn show(&mut self, depth: usize, lead: &str, tuple: Tuple) {
        let line = Line::new(
            depth,
            LineKind::Note,
            format!("{lead}{}", self.explainer.tuple_text(&tuple)),
        );
        self.out.lines.push(Line { tuple: Some(tuple), ..line });
    }

    /// Appends, at `depth`, the reasons why nothing fits `pattern`.
    fn missing(&mut self, pattern: &Pattern, depth: usize, levels: usize) {
        let (explainer, id) = (self.explainer, pattern.relation);
        let relation = &explainer.program.relations[id];
        if !self.asked.insert(pattern.clone()) || self.out.lines.len() >= explainer.detail.lines {
            return;
        }
        let before = self.out.lines.len();
        match &relation.kind {
            _ if levels == 0 => {}
            RelationKind::Computed(operator) => self.operator(operator, pattern, depth, levels),
            _ => self.rules(pattern, depth, levels),
        }
        if let (RelationKind::Equivalence, [Some(_), Some(_)]) =
            (&relation.kind, &pattern.columns[..])
        {
            self.note(depth, "nor does a chain of pairs join the two");
        }
        for tuple in explainer.near_misses(pattern) {
            self.show(depth, "there is ", tuple);
        }
        if self.out.lines.len() == before {
            let name = relation.written_name();
            self.note(
                depth,
                match explainer.database.len(id) {
                    0 => format!("`{name}` is empty"),
                    size => {
                        format!("`{name}` has {}, and nothing like this", counted(size, "tuple"))
                    }
                },
            );
        }
    }

    fn rules(&mut self, pattern: &Pattern, depth: usize, levels: usize) {
        let (explainer, relation) = (self.explainer, pattern.relation);
        for row in explainer.given_rows(relation, &pattern.columns).into_iter().take(1) {
            self.subsumed(Tuple { relation, row }, depth);
        }
        let rules: Vec<&Rule> =
            explainer.rules_of[relation].iter().map(|&at| &explainer.program.rules[at]).collect();
        for alternatives in rules.chunk_by(|a, b| a.head.span == b.head.span) {
            self.rule(alternatives, pattern, depth, levels);
        }
    }

    /// Reports the alternatives of one written rule that get furthest.
    fn rule(&mut self, alternatives: &[&Rule], pattern: &Pattern, depth: usize, levels: usize) {
        let (explainer, program) = (self.explainer, self.explainer.program);
        let attempt = |&rule: &_| {
            let rule: &Rule = rule;
            let start = bind_head(&rule.head, &pattern.columns, rule.variables.len())?;
            let hidden = rule
                .body
                .iter()
                .filter_map(Literal::positive)
                .any(|atom| explainer.is_hidden(atom.relation));
            (!hidden || explainer.is_hidden(pattern.relation))
                .then(|| explainer.attempt(rule, start))
        };
        let mut attempts: Vec<Attempt<'_>> = alternatives.iter().filter_map(attempt).collect();
        let unmet = |attempt: &Attempt<'_>| attempt.rule.body.len() - attempt.held.len();
        let least = attempts.iter().map(unmet).min();
        let mut stoppers = FxHashSet::default();
        attempts.retain(|attempt| {
            let stopper = attempt.failed.first().map(|&at| attempt.rule.body[at].span());
            Some(unmet(attempt)) == least && stoppers.insert(stopper)
        });
        for attempt in attempts.iter().take(MOST_EXAMPLES) {
            let rule = attempt.rule;
            if program.relations[pattern.relation].is_generated() {
                self.premises(attempt, depth, levels + 1);
                continue;
            }
            let line = Line::new(depth, LineKind::Rule, program.excerpt(rule.span));
            self.out.lines.push(Line { rule: Some(program.location(rule.span)), ..line });
            self.premises(attempt, depth + 1, levels);
            if let Some((tuple, column)) = explainer.turned_away(attempt) {
                let lead = format!("only its `{column}` keeps out ");
                self.show(depth + 1, &lead, tuple);
            }
            if attempt.failed.is_empty() {
                let row =
                    rule.head.pattern(&attempt.matched.bindings).into_iter().flatten().collect();
                self.subsumed(Tuple { relation: pattern.relation, row }, depth + 1);
            }
        }
    }

    fn premises(&mut self, attempt: &Attempt<'_>, depth: usize, levels: usize) {
        let (explainer, Attempt { rule, matched, .. }) = (self.explainer, attempt);
        let units = variable_units(explainer.program, &rule.body, rule.variables.len());
        for &at in attempt.held.iter().chain(&attempt.failed) {
            let (literal, holds) = (&rule.body[at], attempt.held.contains(&at));
            let kind = if holds { LineKind::Holds } else { LineKind::Fails };
            let line = |text: String| Line::new(depth, kind, text);
            if let Some(whole) = literal.record_part(|id| rule.variables[id].name.is_some()) {
                // One line is enough, however many of the record's fields differ.
                let is_first =
                    attempt.failed.iter().find(|&&it| rule.body[it].span() == literal.span())
                        == Some(&at);
                let value =
                    matched.bindings[whole].map(|word| explainer.word_text(Type::Symbol, word, ""));
                let line = line(explainer.program.excerpt(literal.span()));
                let remark = value.map(|value| format!("it does not match {value}"));
                self.out.lines.extend(is_first.then(|| line.remark(remark.unwrap_or_default())));
                continue;
            }
            match literal {
                Literal::Positive(atom) if holds => {
                    let tuple = Tuple { relation: atom.relation, row: matched.rows[at].clone() };
                    let line = line(explainer.tuple_text(&tuple));
                    self.out.lines.push(Line { tuple: Some(tuple), ..line });
                }
                Literal::Positive(atom) => {
                    // If nothing fits even with the other variables open, their values are beside the point.
                    let mut pattern =
                        Pattern { relation: atom.relation, columns: atom.pattern(&attempt.start) };
                    if explainer.holds(&pattern) {
                        pattern.columns = atom.pattern(&matched.bindings);
                    }
                    if explainer.holds(&pattern) {
                        let line = line(explainer.program.excerpt(atom.span));
                        self.out
                            .lines
                            .push(line.remark("no tuple has one value for the repeated variable"));
                        continue;
                    }
                    let line = line(explainer.pattern_text(atom.relation, &pattern.columns));
                    self.out.lines.push(line.remark("there is none"));
                    self.missing(&pattern, depth + 1, levels - 1);
                }
                Literal::Negative(atom) => {
                    let pattern = atom.pattern(&matched.bindings);
                    let line =
                        line(format!("!{}", explainer.pattern_text(atom.relation, &pattern)));
                    self.out.lines.push(line.remark(if holds { "" } else { "but there is one" }));
                    let blockers =
                        explainer.rows(explainer.database, atom.relation, &pattern).into_iter();
                    let blockers =
                        blockers.take(1).map(|row| Tuple { relation: atom.relation, row });
                    explainer.prove(blockers.collect(), depth + 1, &mut self.out);
                }
                _ => {
                    let mut bindings = matched.bindings.clone();
                    let variables = (&rule.variables[..], &units[..]);
                    let (text, values) = explainer.premise_text(literal, variables, &bindings);
                    self.out.lines.push(line(text).remark(values));
                    if let (Literal::Aggregate(aggregate), false) = (literal, holds) {
                        bindings[aggregate.result] =
                            explainer.aggregate_value(aggregate, &bindings);
                        if bindings[aggregate.result].is_some() {
                            let (text, values) =
                                explainer.premise_text(literal, variables, &bindings);
                            self.out.lines.push(
                                Line::new(depth + 1, LineKind::Note, format!("in fact {text}"))
                                    .remark(values),
                            );
                        } else {
                            let inner = Rule { body: aggregate.body.clone(), ..(*rule).clone() };
                            self.premises(&explainer.attempt(&inner, bindings), depth + 1, levels);
                        }
                    }
                }
            }
        }
        self.count_others(attempt, depth);
    }

    fn count_others(&mut self, attempt: &Attempt<'_>, depth: usize) {
        let mut count = 0;
        let _ = self.explainer.search_rule(attempt.rule).some(
            &attempt.held,
            &attempt.start,
            &mut |_| {
                count += 1;
                if count > MOST_COUNTED { Break(()) } else { Continue(()) }
            },
        );
        match count {
            _ if attempt.failed.is_empty() => {}
            0 | 1 => {}
            2 => self.note(depth, "1 other match gets as far"),
            _ if count > MOST_COUNTED => self.note(depth, "many other matches get as far"),
            _ => self.note(depth, format!("{} other matches get as far", count - 1)),
        }
    }

    /// For a tuple that was given or derived and yet is gone.
    fn subsumed(&mut self, tuple: Tuple, depth: usize) {
        let explainer = self.explainer;
        let rules = explainer
            .program
            .subsumptions
            .iter()
            .filter(|rule| rule.dominated.relation == tuple.relation);
        for rule in rules {
            let Some(start) = rule.dominated.matched(&tuple.row, &vec![None; rule.variables.len()])
            else {
                continue;
            };
            let all: Vec<usize> = (0..rule.body.len()).collect();
            let rivals = explainer.rows_ever(tuple.relation, &rule.dominating.pattern(&start));
            let wins = |row: &Vec<Word>| {
                let both = rule.dominating.matched(row, &start).filter(|_| *row != tuple.row);
                both.is_some_and(|both| explainer.search(&rule.body).first(&all, &both).is_some())
            };
            if let Some(row) = rivals.into_iter().find(wins) {
                let winner = Tuple { relation: tuple.relation, row };
                let line = Line::new(
                    depth,
                    LineKind::Fails,
                    format!("subsumed by {}", explainer.tuple_text(&winner)),
                );
                let rule = Some(explainer.program.location(rule.span));
                return self.out.lines.push(Line { rule, tuple: Some(winner), ..line });
            }
        }
        self.out.lines.push(Line::new(
            depth,
            LineKind::Fails,
            "subsumed by a tuple that is gone too",
        ));
    }

    fn operator(&mut self, operator: &Operator, pattern: &Pattern, depth: usize, levels: usize) {
        let (explainer, program) = (self.explainer, self.explainer.program);
        let line = Line::new(depth, LineKind::Rule, program.excerpt(operator.span));
        self.out.lines.push(Line { rule: Some(program.location(operator.span)), ..line });
        let inputs: Vec<_> = operator.inputs.iter().map(|&id| explainer.whole(id)).collect();
        let inputs: Vec<_> = inputs.iter().map(AsRef::as_ref).collect();
        let obstacles = operator.obstacles(&inputs, &pattern.columns, explainer.database.symbols());
        let (first, last) = (operator.inputs[0], operator.inputs[operator.inputs.len() - 1]);
        if obstacles.is_empty() {
            let needed = Pattern { relation: first, columns: operator.needs(&pattern.columns) };
            let line = Line::new(
                depth + 1,
                LineKind::Fails,
                explainer.pattern_text(first, &needed.columns),
            );
            if explainer.holds(&needed) {
                return self.out.lines.push(line.remark("there are some, but none gives this"));
            }
            self.out.lines.push(line.remark("there is none"));
            self.missing(&needed, depth + 2, levels - 1);
        }
        for obstacle in obstacles.into_iter().take(MOST_EXAMPLES) {
            self.show(depth + 1, "its input has ", Tuple { relation: first, row: obstacle.row });
            for row in obstacle.blockers.into_iter().take(MOST_EXAMPLES) {
                self.show(depth + 2, "which meets ", Tuple { relation: last, row });
            }
        }
    }
}
