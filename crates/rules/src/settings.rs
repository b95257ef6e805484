//! The settings that a program declares, and the mistakes that can be made with them.

use lifeworld_core::{Order as _, SettingDeclaration};
use lifeworld_datalog::dependency::visit_atoms;
use lifeworld_datalog::diagnostic::nearest;
use lifeworld_datalog::program::{Atom, Program, Term};
use lifeworld_datalog::value::Type::{Float, Symbol};
use lifeworld_datalog::value::to_float;

use crate::pack::stock_relation;
use crate::{RulesError, Run};

const DECLARATIONS: &str = "declare_setting";

/// In the order of their names.
pub fn declared_settings(program: &Program) -> Result<Vec<SettingDeclaration>, RulesError> {
    let results = Run::new(program).evaluate(&[stock_relation(program, DECLARATIONS)?])?;
    let columns = [Symbol, Float, Float, Float, Symbol, Symbol];
    let mut all =
        results.read(DECLARATIONS, columns, |[name, default, least, most, per, text]| {
            Ok(SettingDeclaration {
                name: results.name(name),
                default: to_float(default),
                least: to_float(least),
                most: to_float(most),
                per: Some(results.name(per)).filter(|per| per.as_str() != "world"),
                description: results.name(text).to_string(),
            })
        })?;
    all.order_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

/// The default of one setting, for the statistics that need it before any rule runs.
pub fn setting_default(program: &Program, name: &str) -> Result<f64, RulesError> {
    let declarations = stock_relation(program, DECLARATIONS)?;
    let heads = program.rules.iter().map(|rule| &rule.head);
    let default = heads.filter(|it| it.relation == declarations).find_map(|it| match it.args[..] {
        [Term::Constant(own), Term::Constant(default), ..] => {
            (program.symbols.get(own as usize)? == name).then(|| to_float(default))
        }
        _ => None,
    });
    default.ok_or_else(|| RulesError::Setting {
        place: "the stock rules".to_owned(),
        problem: format!("no rule file declares a setting `{name}`"),
    })
}

pub(crate) fn find<'a>(
    all: &'a [SettingDeclaration],
    name: &str,
) -> Result<&'a SettingDeclaration, String> {
    all.iter().find(|it| it.name.as_str() == name).ok_or_else(|| {
        let near = nearest(name, all.iter().map(|it| it.name.as_str()));
        let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        format!("no rule file declares a setting `{name}`{hint}")
    })
}

/// A rule that reads a misspelt setting would never fire, and one declared twice would fire twice.
pub(crate) fn check(program: &Program) -> Result<(), RulesError> {
    let all = declared_settings(program)?;
    let name = |atom: &Atom| match atom.args.first() {
        Some(&Term::Constant(word)) => program.symbols.get(word as usize).map(String::as_str),
        _ => None,
    };
    let wrong =
        |atom: &Atom, problem| RulesError::Setting { place: program.location(atom.span), problem };
    let [declarations, setting, setting_for] =
        [DECLARATIONS, "setting", "setting_for"].map(|it| program.library_relation(it));

    let mut seen = Vec::new();
    for head in program.rules.iter().map(|rule| &rule.head) {
        let Some(name) = (Some(head.relation) == declarations).then(|| name(head)).flatten() else {
            continue;
        };
        if let Some((_, first)) = seen.iter().find(|(known, _)| *known == name) {
            let first = program.location(*first);
            return Err(wrong(
                head,
                format!("the setting `{name}` is already declared at {first}"),
            ));
        }
        seen.push((name, head.span));
        find(&all, name).and_then(|it| it.check(it.default)).map_err(|it| wrong(head, it))?;
    }

    let mut readers = Vec::new();
    for rule in &program.rules {
        visit_atoms(&rule.body, &mut |atom, _| {
            readers.extend([setting, setting_for].contains(&Some(atom.relation)).then_some(atom));
        });
    }
    readers
        .into_iter()
        .filter_map(|atom| Some(wrong(atom, find(&all, name(atom)?).err()?)))
        .next()
        .map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use lifeworld_core::Zone;

    use super::*;
    use crate::{Pack, RuleFile};

    fn pack(text: &str) -> Result<Pack, RulesError> {
        Pack::compile(&[RuleFile { name: "r.dl".into(), text: text.into() }], &Zone::UTC)
    }

    #[test]
    fn a_users_file_declares_its_own() {
        let pack = pack(r#"declare_setting("chill", -2.5, -10, 5, "world", "Cold."). "#).unwrap();
        let all = declared_settings(pack.program()).unwrap();
        let chill = find(&all, "chill").unwrap();
        assert_eq!((chill.default, chill.least, chill.most, &chill.per), (-2.5, -10.0, 5.0, &None));
        assert_eq!(pack.belief_digest().hex(), self::pack("").unwrap().belief_digest().hex());
        assert!(all.iter().all(|it| it.description.ends_with('.')));
    }

    #[test]
    fn mistakes_are_refused_with_their_place() {
        for (text, expected) in [
            (
                r#"declare_setting("a", 2, 0, 1, "world", "")."#,
                "r.dl:1: a must be between 0 and 1, not 2",
            ),
            (
                r#"declare_setting("doubt_margin", 0.5, 0, 1, "world", "")."#,
                "r.dl:1: the setting `doubt_margin` is already declared at stock/",
            ),
            (
                ".decl m(x: float)\nm(x) :- setting(\"doubt_margn\", x).",
                "r.dl:2: no rule file declares a setting `doubt_margn`; did you mean `doubt_margin`?",
            ),
        ] {
            let error = pack(text).unwrap_err().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
