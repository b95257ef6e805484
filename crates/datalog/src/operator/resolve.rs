//! Checks a `.compute` directive, and turns its names into column positions.

use super::fold::{Fold, Function};
use super::{Kind, Operator, Origin, Pair, Rank};
use crate::program::{Relation, RelationId, Span};
use crate::value::Type;

/// A word of a `.compute` directive, and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// `.compute output = operator(inputs, roles)` as written, with its relations looked up.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub output: &'a Relation,
    pub operator: Name<'a>,
    pub inputs: Vec<(RelationId, &'a Relation)>,
    /// `role: column` is `role: [column]`.
    pub roles: Vec<(Name<'a>, Vec<Name<'a>>)>,
    pub span: Span,
}

/// What is wrong with a [`Call`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misuse {
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
}

const KINDS: [Kind; 9] = {
    use Kind::*;
    [Fold, Sweep, Coalesce, Intersect, Subtract, Overlap, Next, Enumerate, Connect]
};
const FOLDS: [(&str, Function); 6] = {
    use Function::*;
    [
        ("min", Min),
        ("max", Max),
        ("sum", Sum),
        ("product", Product),
        ("log_sum", LogSum),
        ("count", Count),
    ]
};
/// Each role, whether the lower rank wins, and whether a tie fails.
const RANKS: [(&str, bool, bool); 4] = [
    ("above", false, true),
    ("at_least", false, false),
    ("below", true, true),
    ("at_most", true, false),
];

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Fold => "fold",
            Self::Sweep => "sweep",
            Self::Coalesce => "coalesce",
            Self::Intersect => "intersect",
            Self::Subtract => "subtract",
            Self::Overlap => "overlap",
            Self::Next => "next",
            Self::Enumerate => "enumerate",
            Self::Connect => "connect",
        }
    }

    fn compares_rows(self) -> bool {
        matches!(self, Self::Intersect | Self::Subtract | Self::Next)
    }

    fn folds(self) -> bool {
        matches!(self, Self::Fold | Self::Sweep | Self::Coalesce)
    }

    /// The role that names the axis, and its number of columns.
    fn axis(self) -> Option<(&'static str, usize)> {
        match self {
            Self::Fold | Self::Enumerate => None,
            Self::Next => Some(("after", 1)),
            Self::Connect => Some(("between", 2)),
            _ => Some(("during", 2)),
        }
    }

    /// How many output columns `as` names.
    fn results(self) -> usize {
        match self {
            Self::Next | Self::Enumerate => 1,
            Self::Connect => 2,
            _ => 0,
        }
    }

    fn roles(self) -> Vec<&'static str> {
        let mut roles = vec!["by"];
        roles.extend(self.axis().map(|axis| axis.0));
        roles.extend((self.results() > 0).then_some("as"));
        if self.folds() {
            roles.extend(FOLDS.map(|fold| fold.0));
        }
        if self.compares_rows() {
            roles.extend(["unlike"].into_iter().chain(RANKS.map(|rank| rank.0)).chain(["own"]));
        }
        roles.extend((self == Self::Subtract).then_some("least"));
        roles
    }
}

/// Checks a call and turns its column names into positions.
pub fn resolve(call: &Call<'_>) -> Result<Operator, Vec<Misuse>> {
    let Name { text: name, span } = call.operator;
    let Some(kind) = KINDS.into_iter().find(|kind| kind.name() == name) else {
        let hint = choices(name, "the operators are", KINDS.map(Kind::name));
        return Err(vec![Misuse { span, message: format!("there is no operator `{name}`"), hint }]);
    };
    let takes_two = kind.compares_rows() || kind == Kind::Overlap;
    if call.inputs.len() != 1 + usize::from(takes_two) {
        let wanted = if takes_two { "two relations" } else { "one relation" };
        let message = format!("`{name}` takes {wanted}, but is given {}", call.inputs.len());
        return Err(vec![Misuse { span, message, hint: None }]);
    }
    let (first, last) = (call.inputs[0].1, call.inputs[call.inputs.len() - 1].1);
    let mut resolver = Resolver { call, kind, first, last, made: Vec::new(), misuses: Vec::new() };
    let operator = resolver.operator();
    if resolver.misuses.is_empty() { Ok(operator) } else { Err(resolver.misuses) }
}

struct Resolver<'a> {
    call: &'a Call<'a>,
    kind: Kind,
    first: &'a Relation,
    last: &'a Relation,
    /// For each value that the operator makes, the names by which the output may ask for it.
    made: Vec<(Vec<String>, Type)>,
    misuses: Vec<Misuse>,
}

impl<'a> Resolver<'a> {
    fn operator(&mut self) -> Operator {
        self.check_roles();
        let by = match self.role("by") {
            None if self.kind == Kind::Enumerate => self
                .first
                .columns
                .iter()
                .zip(0..)
                .map(|(column, own)| Pair { own, other: own, ty: column.ty })
                .collect(),
            names => self.pairs(names.unwrap_or_default(), names.unwrap_or_default()),
        };
        let axis = self.axis();
        let unlike = self.sized("unlike", 1).and_then(|names| self.pairs(names, names).pop());
        let (rank, least, folds) = (self.rank(), self.least(), self.folds());
        if self.kind.results() > 0 {
            let ty = axis.first().map_or(Type::Number, |pair| pair.ty);
            let names = self.required("as", self.kind.results());
            self.made.extend(names.iter().map(|name| (vec![name.text.to_owned()], ty)));
        }
        if self.kind == Kind::Overlap {
            // A name that both inputs have means the first's column.
            for column in &self.last.columns {
                let is_own = self.first.columns.iter().any(|own| own.name == column.name);
                self.made.push((Vec::from_iter((!is_own).then(|| column.name.clone())), column.ty));
            }
        }
        // After any mistake above, the output's columns would only echo it.
        let output = if self.misuses.is_empty() { self.output(&by) } else { Vec::new() };
        let inputs = self.call.inputs.iter().map(|input| input.0).collect();
        let types = self
            .call
            .inputs
            .iter()
            .map(|input| input.1.columns.iter().map(|c| c.ty).collect())
            .collect();
        Operator {
            inputs,
            span: self.call.span,
            kind: self.kind,
            types,
            by: by.into(),
            axis: axis.into(),
            unlike,
            rank,
            least: least.into(),
            folds: folds.into(),
            output: output.into(),
        }
    }

    fn check_roles(&mut self) {
        let known = self.kind.roles();
        for (index, (role, _)) in self.call.roles.iter().enumerate() {
            if !known.contains(&role.text) {
                let hint = choices(role.text, "its roles are", known.iter().copied());
                self.fail(
                    role.span,
                    format!("`{}` has no role `{}`", self.kind.name(), role.text),
                    hint,
                );
            } else if self.call.roles[..index].iter().any(|earlier| earlier.0.text == role.text) {
                let hint = format!("list the columns together: `{}: [a, b]`", role.text);
                self.fail(role.span, format!("`{}` is given twice", role.text), Some(hint));
            }
        }
    }

    fn axis(&mut self) -> Vec<Pair> {
        let Some((role, count)) = self.kind.axis() else { return Vec::new() };
        let names = self.required(role, count);
        let axis = self.pairs(names, names);
        if let [from, to] = axis[..]
            && from.ty != to.ty
        {
            let message = format!(
                "`{}` is {}, but `{}` is {}",
                names[0].text,
                a(from.ty),
                names[1].text,
                a(to.ty)
            );
            self.fail(
                names[1].span,
                message,
                Some(format!("both columns of `{role}` need the same type")),
            );
        } else if self.kind != Kind::Connect
            && axis.first().is_some_and(|pair| pair.ty == Type::Symbol)
        {
            self.fail(names[0].span, format!("`{role}` needs numbers or times, not symbols"), None);
        }
        if role == "during" {
            self.made.extend(
                names.iter().zip(&axis).map(|(name, pair)| (vec![name.text.to_owned()], pair.ty)),
            );
        }
        axis
    }

    fn rank(&mut self) -> Rank {
        let given: Vec<_> =
            RANKS.iter().filter_map(|rank| Some((rank, self.role(rank.0)?))).collect();
        match given[..] {
            [] if self.role("own").is_none() => Rank::default(),
            [(&(_, lower_wins, strict), theirs)] if !theirs.is_empty() => {
                let own = self.sized("own", theirs.len()).unwrap_or(theirs);
                Rank { columns: self.pairs(own, theirs).into(), lower_wins, strict }
            }
            _ => {
                let message = "a rank takes exactly one of `above`, `at_least`, `below` and `at_most`, with a column";
                self.fail(self.call.operator.span, message.to_owned(), None);
                Rank::default()
            }
        }
    }

    fn least(&mut self) -> Vec<Pair> {
        let Some(names) = self.role("least") else { return Vec::new() };
        let first = self.first;
        let named = names.iter().filter_map(|&name| self.column(first, name));
        let all = first.columns.iter().map(|column| column.ty).enumerate();
        named.chain(all).map(|(own, ty)| Pair { own, other: own, ty }).collect()
    }

    fn folds(&mut self) -> Vec<Fold> {
        let mut folds = Vec::new();
        for (role, function) in FOLDS {
            for &name in self.role(role).unwrap_or_default() {
                let found = if function == Function::Count {
                    Some((0, Type::Number))
                } else {
                    self.column(self.first, name)
                };
                let Some((column, ty)) = found else { continue };
                if function == Function::LogSum && ty != Type::Float {
                    let message =
                        format!("`{role}` needs floats, but `{}` is {}", name.text, a(ty));
                    self.fail(name.span, message, None);
                } else if ty == Type::Symbol {
                    self.fail(
                        name.span,
                        format!("`{role}` needs numbers, but `{}` is a symbol", name.text),
                        None,
                    );
                }
                folds.push(Fold { function, column, ty });
                self.made.push((vec![name.text.to_owned(), format!("{role}_{}", name.text)], ty));
            }
        }
        folds
    }

    fn output(&mut self, by: &[Pair]) -> Vec<Origin> {
        let output = self.call.output;
        let by_group = self.kind.folds() || self.kind == Kind::Connect;
        let carried: Vec<_> = (self.first.columns.iter().enumerate())
            .filter(|&(index, _)| !by_group || by.iter().any(|pair| pair.own == index))
            .collect();
        if output.columns.is_empty() {
            self.fail(
                self.call.span,
                format!("`{}` needs at least one column to be computed", output.name),
                None,
            );
        }
        let mut origins = Vec::new();
        for column in &output.columns {
            let (name, operator) = (&column.name, self.kind.name());
            let mut made = self.made.iter().enumerate().filter(|(_, made)| made.0.contains(name));
            let found = match (made.next(), made.next()) {
                (Some(_), Some(_)) => {
                    let hint = format!(
                        "to choose among folds, call the column `min_{name}`, `max_{name}` and so on"
                    );
                    self.fail(
                        self.call.span,
                        format!("`{operator}` gives several columns called `{name}`"),
                        Some(hint),
                    );
                    continue;
                }
                (Some((index, made)), None) => Some((Origin::Made(index), made.1)),
                _ => carried
                    .iter()
                    .find(|(_, c)| c.name == *name)
                    .map(|(index, c)| (Origin::Carried(*index), c.ty)),
            };
            match found {
                Some((origin, ty)) if ty == column.ty => origins.push(origin),
                Some((_, ty)) => {
                    let message = format!(
                        "`{name}` is {} in `{}`, but `{operator}` gives {}",
                        a(column.ty),
                        output.name,
                        a(ty)
                    );
                    self.fail(self.call.span, message, None);
                }
                None => {
                    let made = self.made.iter().filter_map(|made| Some(made.0.first()?.as_str()));
                    let hint = choices(
                        name,
                        "it gives",
                        carried.iter().map(|(_, c)| c.name.as_str()).chain(made),
                    );
                    let message = format!(
                        "`{}` has a column `{name}`, which `{operator}` does not give",
                        output.name
                    );
                    self.fail(self.call.span, message, hint);
                }
            }
        }
        origins
    }

    fn role(&self, role: &str) -> Option<&'a [Name<'a>]> {
        let found = self.call.roles.iter().find(|given| given.0.text == role)?;
        self.kind.roles().contains(&role).then_some(&found.1[..])
    }

    /// The role's columns, if it is given with the right number of them.
    fn sized(&mut self, role: &str, count: usize) -> Option<&'a [Name<'a>]> {
        let names = self.role(role)?;
        if names.len() != count {
            let span = names.first().map_or(self.call.operator.span, |name| name.span);
            let plural = if count == 1 { "" } else { "s" };
            self.fail(
                span,
                format!("`{role}` takes {count} column{plural}, but is given {}", names.len()),
                None,
            );
        }
        (names.len() == count).then_some(names)
    }

    fn required(&mut self, role: &str, count: usize) -> &'a [Name<'a>] {
        if self.role(role).is_none() {
            let hint =
                format!("add `{role}: {}`", if count == 1 { "COLUMN" } else { "[COLUMN, COLUMN]" });
            self.fail(
                self.call.operator.span,
                format!("`{}` needs the role `{role}`", self.kind.name()),
                Some(hint),
            );
        }
        self.sized(role, count).unwrap_or_default()
    }

    fn pairs(&mut self, own: &[Name<'_>], theirs: &[Name<'_>]) -> Vec<Pair> {
        let pair = |(&own_name, &other_name): (&Name<'_>, &Name<'_>)| {
            let (own, ty) = self.column(self.first, own_name)?;
            let (other, other_ty) = self.column(self.last, other_name)?;
            if ty != other_ty {
                let own = format!("`{}` is {} in `{}`", own_name.text, a(ty), self.first.name);
                let other =
                    format!("`{}` is {} in `{}`", other_name.text, a(other_ty), self.last.name);
                self.fail(other_name.span, format!("{own}, but {other}"), None);
            }
            Some(Pair { own, other, ty })
        };
        own.iter().zip(theirs).filter_map(pair).collect()
    }

    fn column(&mut self, relation: &Relation, name: Name<'_>) -> Option<(usize, Type)> {
        let found = relation.columns.iter().position(|column| column.name == name.text);
        if found.is_none() {
            let hint = choices(
                name.text,
                "its columns are",
                relation.columns.iter().map(|c| c.name.as_str()),
            );
            self.fail(
                name.span,
                format!("`{}` has no column `{}`", relation.name, name.text),
                hint,
            );
        }
        found.map(|index| (index, relation.columns[index].ty))
    }

    fn fail(&mut self, span: Span, message: String, hint: Option<String>) {
        self.misuses.push(Misuse { span, message, hint });
    }
}

/// The option that `wrong` is a slip for, or else all of them after `lead`.
fn choices<'a>(
    wrong: &str,
    lead: &str,
    options: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let options: Vec<&str> = options.into_iter().collect();
    options.first()?;
    Some(match crate::diagnostic::nearest(wrong, options.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("{lead} `{}`", options.join("`, `")),
    })
}

fn a(ty: Type) -> &'static str {
    match ty {
        Type::Number => "a number",
        Type::Unsigned => "an unsigned",
        Type::Float => "a float",
        Type::Symbol => "a symbol",
    }
}
