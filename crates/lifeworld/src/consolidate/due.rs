//! How long a world's tables will stay as they are, if nothing is written to it.

use lifeworld_core::Time;
use lifeworld_datalog::dependency::visit_atoms;
use lifeworld_datalog::program::Program;
use lifeworld_kernel::Request;

use super::{Consolidate, Consolidated, run_steps};
use crate::{Result, World};

/// Past the next night's run, even if that is late.
const NEAREST: i64 = Time::DAY * 3 / 2;
const FURTHEST: i64 = 64 * Time::DAY;

impl World {
    /// A time before which a consolidation would change none of the tables of history. The world
    /// was just consolidated, after being `idle` for so many microseconds.
    ///
    /// Dates in the ledger are looked up. All else that falls due, such as a fact going stale or a
    /// routine lapsing, is a threshold in the rules that stays crossed, so a trial consolidation at
    /// a later time finds it. A user's rule that reads the clock may come and go, and is always due.
    pub(crate) fn quiet_until(&mut self, request: &Consolidate, idle: i64) -> Result<Time> {
        let (now, view) = (self.now(), self.view()?);
        if users_read_the_clock(view.setup.pack()?.program()) {
            return Ok(now);
        }
        let last_moment = view.unmasked_ledger().next_date(now)?.plus(-1);
        drop(view);

        let (clock, mut ahead) =
            (self.session.fixed_now, idle.saturating_mul(4).clamp(NEAREST, FURTHEST));
        loop {
            let until = now.plus(ahead).min(last_moment);
            self.set_now(Some(until));
            let is_quiet = self.would_stay_the_same(request);
            self.set_now(clock);
            let tried = until.micros() - now.micros();
            match is_quiet? {
                true => return Ok(until),
                false if tried <= NEAREST => return Ok(now),
                false => ahead = (tried / 4).max(NEAREST),
            }
        }
    }

    fn would_stay_the_same(&self, request: &Consolidate) -> Result<bool> {
        let (mut writer, mut reply) = (
            self.session.begin_write_for(Request::with_rules(&request.rules))?,
            Consolidated::default(),
        );
        run_steps(&mut writer, &mut reply, None)?;
        Ok(!writer.changed_ledger && reply.changed_tables.is_empty())
    }
}

fn users_read_the_clock(program: &Program) -> bool {
    let (now, mut is_read) = (program.library_relation("now"), false);
    for rule in program.rules.iter().filter(|rule| !program.in_library(rule.span)) {
        visit_atoms(&rule.body, &mut |atom, _| is_read |= Some(atom.relation) == now);
    }
    is_read
}
