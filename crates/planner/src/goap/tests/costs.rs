//! Costs that depend on the facts.

use super::*;

const GOALS: &str = r#"[{id: there, type: Rule, when: 'holds("ana", "at", "work")'}]"#;
const WALK: &str = r#"[{id: walk, tier: tier_1, cost: COST, when: 'holds("ana", "at", a), road(a, b, minutes)',
    remove: ['holds("ana", "at", a)'], add: ['holds("ana", "at", b)']}]"#;
const ROADS: &str = r#".decl road(a: symbol, b: symbol, minutes: symbol)
    holds("ana", "at", "home").
    road("home", "work", "60"). road("home", "park", "5"). road("park", "work", "12.5")."#;

#[test]
fn the_cheapest_plan_is_found_by_each_steps_own_cost() {
    let actions = WALK.replace("COST", "to_float(minutes) * 2");
    let case = Case { goals: GOALS, actions: &actions, rules: ROADS, ..Case::default() };
    let plan = case.plan();
    assert_eq!(steps(&plan), "walk home park 5, walk park work 12.5");
    assert_eq!(
        (plan.cost.unwrap().to_f64(), plan.steps[0].cost.to_f64(), plan.optimal),
        (35.0, 10.0, true)
    );

    let no_short_walks = |action: &crate::workspace::Action, args: &[Value]| {
        let is_short = !args.is_empty() && action.cost.to_f64() < 20.0;
        if is_short { Permission::Withhold("too short".to_owned()) } else { Permission::Allow }
    };
    let plan = case.assess(|world| world.plan(Budget::default(), no_short_walks).unwrap());
    assert_eq!(steps(&plan), "walk home work 60");
}

#[test]
fn a_step_whose_cost_has_no_value_is_left_out_with_a_warning() {
    for minutes in ["soon", "-5"] {
        let (actions, rules) = (WALK.replace("COST", "minutes"), ROADS.replace("12.5", minutes));
        let plan =
            Case { goals: GOALS, actions: &actions, rules: &rules, ..Case::default() }.plan();
        assert_eq!(steps(&plan), "walk home work 60");
        assert!(plan.warnings[0].contains(minutes) && !plan.optimal, "{:?}", plan.warnings);
    }
}

#[test]
fn a_cost_that_is_no_function_of_the_parameters_is_refused() {
    for (cost, words) in [
        ("hours", "`hours`"),
        ("'5'", "without quotes"),
        ("'count : { holds(a, _, _) }'", "aggregate"),
    ] {
        let actions =
            WALK.replace("road(a, b, minutes)", "holds(a, b, minutes)").replace("COST", cost);
        let error = Planner::new(Workspace::from_yaml(GOALS, &actions).unwrap(), STOCK.program())
            .unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
