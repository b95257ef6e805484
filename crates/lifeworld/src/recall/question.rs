//! What a query asks for: its concepts, its dates and its tense. It is never read as syntax.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use lifeworld_core::{Name, Period, RelativeDate, Time, spelling};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::view::View;

use super::terms::{ME, is_unspaced, name_terms, predicate_term, terms, words};
use super::{RecallView, english};
use crate::Result;

/// Of a longer query, the start and the end are read, which is where people say what they want.
const MOST_CONCEPTS: usize = 40;
const LONGEST_READ: usize = 4000;
/// How much it counts that one stem only starts with the other, as "photo" and "photograph" do.
const KINSHIP: f64 = 0.5;
/// How much a predicate counts that a word asks for, and one that is only in the word's life area.
const ASKED_FOR: f64 = 0.9;
const SAME_AREA: f64 = 0.3;

/// One thing that the query names.
pub struct Concept {
    /// The word that gave it.
    pub word: String,
    /// The ways to write it. Each is all of some terms, and the first is the query's own.
    pub forms: Vec<Vec<String>>,
    /// The terms of predicates that it suggests, and how strongly.
    pub hints: Vec<(String, f64)>,
    /// The predicate of whose facts it names the subject, as "mother" does for `parent_of`.
    pub role: Option<Name>,
    /// Below 1 for what says little by itself.
    pub emphasis: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tense {
    Present,
    Any,
    Earlier,
}

pub struct Question {
    pub concepts: Vec<Concept>,
    /// The time that it names.
    pub period: Option<Range<Time>>,
    pub tense: Tense,
    pub asks_when: bool,
}

fn is_stem(term: &str) -> bool {
    term.len() >= 4 && term.bytes().all(|it| it.is_ascii_alphabetic())
}

/// FTS5's syntax for all of some terms. They have no quotes in them, so none can break out.
pub fn all_of(terms: &[String]) -> String {
    format!("({})", Vec::from_iter(terms.iter().map(|it| format!("\"{it}\""))).join(" AND "))
}

pub fn any_of(expressions: impl IntoIterator<Item = String>) -> String {
    format!("({})", Vec::from_iter(expressions).join(" OR "))
}

impl Concept {
    fn new(word: &str, term: String) -> Self {
        let is_lone_sign = term.chars().count() == 1 && term.contains(is_unspaced);
        let word = if term.contains(is_unspaced) { term.clone() } else { word.to_owned() };
        let emphasis = if is_lone_sign || term == ME { 0.4 } else { 1.0 };
        Self { word, forms: vec![vec![term]], hints: Vec::new(), role: None, emphasis }
    }

    pub fn is_me(&self) -> bool {
        self.term() == ME
    }

    fn term(&self) -> &str {
        &self.forms[0][0]
    }

    pub fn expression(&self) -> String {
        any_of(self.forms.iter().map(|form| all_of(form)))
    }

    /// For the items that have only a predicate that it suggests at least so strongly.
    pub fn hint_expression(&self, least: f64) -> Option<String> {
        let hints = Vec::from_iter(self.hints.iter().filter(|it| it.1 >= least));
        (!hints.is_empty()).then(|| any_of(hints.iter().map(|it| format!("\"{}\"", it.0))))
    }

    /// With the predicates that it asks for outright.
    pub fn wide_expression(&self) -> String {
        any_of([self.expression()].into_iter().chain(self.hint_expression(ASKED_FOR)))
    }

    pub fn kin_expression(&self) -> Option<String> {
        let term = Some(self.term()).filter(|it| is_stem(it))?;
        let shorter = (4..term.len()).map(|length| format!("\"{}\"", &term[..length]));
        Some(any_of(shorter.chain([format!("\"{term}\"*")])))
    }

    /// How often `terms` have it.
    pub fn count_in(&self, terms: &[String]) -> usize {
        let count = |wanted: &String| terms.iter().filter(|it| *it == wanted).count();
        self.forms.iter().filter_map(|form| form.iter().map(count).min()).max().unwrap_or(0)
    }

    /// From 0 to 1: how nearly `terms` have it.
    pub fn nearness(&self, terms: &[String]) -> f64 {
        if self.count_in(terms) > 0 {
            return 1.0;
        }
        let own = self.term();
        let is_kin = |it: &String| is_stem(it) && (it.starts_with(own) || own.starts_with(&**it));
        let kinship = if is_stem(own) && terms.iter().any(is_kin) { KINSHIP } else { 0.0 };
        self.hints.iter().filter(|it| terms.contains(&it.0)).map(|it| it.1).fold(kinship, f64::max)
    }
}

impl Question {
    /// `user` is who "I" and "my" mean.
    pub fn read(view: &View, query: &str, user: Option<&Name>) -> Result<Self> {
        let query = &ends(query);
        let said = Vec::from_iter(words(query));
        let has = |list: &english::List| said.iter().any(|word| list.has(word));
        let says = |phrase: [&str; 2]| said.windows(2).any(|pair| pair == phrase);
        let (period, date_terms) = period(view, query).unzip();

        let mut own = terms(query);
        let is_personal = has(&english::FIRST_PERSON);
        if own.is_empty() && period.is_none() && said.len() <= 3 {
            own = name_terms(query);
        }
        own.extend(is_personal.then(|| ME.to_owned()));
        let mut seen = BTreeSet::new();
        own.retain(|term| seen.insert(term.clone()));
        if own.len() > MOST_CONCEPTS {
            own.drain(MOST_CONCEPTS / 2..own.len() - MOST_CONCEPTS / 2);
        }
        let spellings = BTreeMap::from_iter(
            said.iter().flat_map(|word| name_terms(word).into_iter().map(move |term| (term, word))),
        );
        let concept = |term: String| {
            let mut concept = Concept::new(spellings.get(&term).map_or("my", |it| it), term);
            if date_terms.iter().flatten().any(|it| it == concept.term()) {
                concept.emphasis = 0.3;
            }
            concept
        };
        let tense = match (
            has(&english::EARLIER) || says(["use", "to"]),
            has(&english::PAST_TENSE) || period.is_some(),
        ) {
            (true, _) => Tense::Earlier,
            (false, true) => Tense::Any,
            (false, false) => Tense::Present,
        };
        let asks_when = said.first().is_some_and(|it| it == "when") || says(["how", "long"]);
        let concepts = own.into_iter().map(concept).collect();
        let mut question = Self { concepts, period, tense, asks_when };
        question.add_other_names(view, &said, user)?;
        question.add_hints(view)?;
        Ok(question)
    }

    fn concept(&mut self, term: &str) -> Option<&mut Concept> {
        self.concepts.iter_mut().find(|it| it.term() == term)
    }

    /// Whoever the query names is also found under their other names.
    fn add_other_names(&mut self, view: &View, said: &[String], user: Option<&Name>) -> Result<()> {
        let (merges, mut named) = (view.merges()?, BTreeMap::<&Name, BTreeSet<String>>::new());
        let is_said = |word: String| {
            said.iter().any(|it| *it == word || word.contains(is_unspaced) && it.contains(&word))
        };
        for name in merges.iter().flat_map(|(alias, into)| [alias, into]) {
            if spelling::is_first_person(name) && user.is_none() || words(name).all(is_said) {
                named.entry(canonical(&merges, name)).or_default().extend(name_terms(name));
            }
        }
        user.into_iter().for_each(|user| _ = named.entry(user).or_default().insert(ME.to_owned()));
        // Whoever has told their name is "I" too.
        for name in view.own_names()? {
            for term in name_terms(&name) {
                self.concept(&term).into_iter().for_each(|it| it.forms.push(vec![ME.to_owned()]));
            }
        }
        for (merged, own_terms) in named {
            let aliases = merges.iter().filter(|it| it.1 == merged).map(|it| it.0);
            let forms = BTreeSet::from_iter(aliases.chain([merged]).map(|it| name_terms(it)));
            for term in own_terms {
                let Some(concept) = self.concept(&term) else { continue };
                let is_other = |form: &&Vec<String>| !form.is_empty() && !form.contains(&term);
                concept.forms.extend(forms.iter().filter(is_other).cloned());
            }
        }
        Ok(())
    }

    fn add_hints(&mut self, view: &View) -> Result<()> {
        let ontology = &view.setup.ontology;
        let results = view.evaluate(view.now, &["predicate_word", "role_word", "topic_area"])?;
        let pairs = |relation| read(&results, relation, |row| (row.name(0), row.name(1)));
        let mut asked = pairs("predicate_word")?;
        for (name, declared) in &ontology.predicates {
            asked.extend(declared.aliases().iter().map(|alias| (alias.clone(), name.clone())));
        }
        // Stemming every word of the lists would cost more than the search.
        let initials =
            BTreeSet::from_iter(self.concepts.iter().filter_map(|it| it.term().get(..2)));
        let initials = Vec::from_iter(initials.into_iter().map(str::to_owned));
        let only_term = |text: &str| {
            initials.iter().find(|it| text.contains(&**it))?;
            <[String; 1]>::try_from(terms(text)).ok().map(|[term]| term)
        };
        for (word, predicate) in asked {
            if let Some(concept) = only_term(&word).and_then(|term| self.concept(&term)) {
                concept.hints.push((predicate_term(&predicate), ASKED_FOR));
            }
        }
        for (word, predicate) in pairs("role_word")? {
            if let Some(concept) = only_term(&word).and_then(|term| self.concept(&term)) {
                concept.role = Some(predicate);
            }
        }
        for (word, area) in pairs("topic_area")? {
            if let Some(concept) = only_term(&word).and_then(|term| self.concept(&term)) {
                let within =
                    ontology.predicates.iter().filter(|it| it.1.life_area == Some(area.clone()));
                concept.hints.extend(within.map(|it| (predicate_term(it.0), SAME_AREA)));
            }
        }
        Ok(())
    }
}

fn ends(query: &str) -> String {
    if query.len() <= LONGEST_READ {
        return query.to_owned();
    }
    let [start, end] = [LONGEST_READ / 2, query.len() - LONGEST_READ / 2];
    format!(
        "{} {}",
        &query[..query.floor_char_boundary(start)],
        &query[query.floor_char_boundary(end)..]
    )
}

/// From the first date that `query` names to the last, with the terms of their words.
fn period(view: &View, query: &str) -> Option<(Range<Time>, Vec<String>)> {
    const MOST_WORDS: usize = 4;
    let zone = &view.setup.zone;
    let relative = |text: &str| RelativeDate::parse(text, zone, view.now).map(|it| it.period);
    let read = |words: &[&str]| match *words {
        ["now"] => None,
        [year] if year.len() <= 4 && !year.parse().is_ok_and(|it| (1900..2100).contains(&it)) => {
            None
        }
        [iso] if iso.starts_with(|it: char| it.is_ascii_digit()) => Period::parse(iso, zone).ok(),
        // Without a year, the latest that has begun.
        ["in" | "on" | "during", name] if name.starts_with(char::is_uppercase) => {
            let this = relative(&format!("this {name}")).filter(|it| it.start <= view.now);
            this.or_else(|| relative(&format!("last {name}")))
        }
        _ => relative(&words.join(" ")).or_else(|| {
            Period::parse(&spelling::form(&words.join(" ")).filter(|it| it.contains('-'))?, zone)
                .ok()
        }),
    };
    let words = query.split(|it: char| it.is_whitespace() || it == ',').filter(|it| !it.is_empty());
    let words = Vec::from_iter(words.map(|word| {
        let word = word.trim_matches(|it: char| !it.is_alphanumeric());
        word.strip_suffix("'s").unwrap_or(word)
    }));
    let (mut found, mut used, mut is_taken) =
        (None::<Range<Time>>, Vec::new(), vec![false; words.len()]);
    // "in July 2023" is no "in July", so what has a number is read first, and the longest first.
    for (has_number, length) in
        [true, false].into_iter().flat_map(|it| (1..=MOST_WORDS).rev().map(move |n| (it, n)))
    {
        for (start, window) in words.windows(length).enumerate() {
            let taken = &mut is_taken[start..start + length];
            let is_due =
                window.iter().any(|it| it.contains(|it: char| it.is_ascii_digit())) == has_number;
            if let Some(period) = (is_due && !taken.contains(&true)).then(|| read(window)).flatten()
            {
                taken.fill(true);
                used.extend(terms(&window.join(" ")));
                let Range { start, end } = found.unwrap_or(period.start..period.end);
                found = Some(start.min(period.start)..end.max(period.end));
            }
        }
    }
    found.map(|period| (period, used))
}
