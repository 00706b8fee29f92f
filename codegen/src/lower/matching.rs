//! `match`.

use super::body::Body;
use super::place::Access;
use super::{Result, Stop};
use crate::ir::{Expr, Stmt, StmtKind};
use crate::syntax::{self, Arm};

impl Body<'_, '_> {
    pub fn match_arms(
        &mut self,
        scrutinee: &syntax::Expr,
        arms: &[Arm],
        result: Option<&Expr>,
    ) -> Result<()> {
        let mutable = arms.iter().any(|arm| arm.pattern.access() == Access::Write);
        let place = self.scrutinee(scrutinee, Access::of(mutable))?;
        let done = self.label();
        let mut completes = false;
        let (arms, _) =
            self.nested(|this| this.try_arms(&place, arms, result, done, &mut completes))?;
        self.push(StmtKind::Block(done, arms));
        if completes {
            Ok(())
        } else {
            Err(Stop::Diverged)
        }
    }

    /// Runs of plain arms become one `else if` chain. An arm with a guard, or with a test that
    /// takes statements, ends the chain, and the arms before it jump to `done`.
    fn try_arms(
        &mut self,
        place: &Expr,
        arms: &[Arm],
        result: Option<&Expr>,
        done: usize,
        completes: &mut bool,
    ) -> Result<()> {
        let mut chain: Vec<(Expr, Vec<Stmt>, bool)> = Vec::new();
        let mut last = vec![self.statement(StmtKind::Unreachable)];
        for (index, arm) in arms.iter().enumerate() {
            let mut run = |this: &mut Self| {
                this.store(&arm.body, result)?;
                *completes = true;
                Ok(())
            };
            if let Some(guard) = &arm.guard {
                self.close_chain(&mut chain, done);
                self.each_match(&arm.pattern, place, &mut |this| {
                    let holds = this.value(guard)?;
                    this.when(holds, |this| {
                        run(this)?;
                        this.push(StmtKind::Break(done));
                        Ok(())
                    })
                })?;
                continue;
            }
            let (before, matches) = self.nested(|this| this.test(&arm.pattern, place))?;
            let Some(matches) = matches.filter(|matches| matches.scalar() != Some(0)) else {
                continue;
            };
            if !before.is_empty() {
                self.close_chain(&mut chain, done);
                self.out.extend(before);
            }
            let (body, end) = self.nested(|this| {
                this.located(arm.body.at, |this| this.bind(&arm.pattern, place, false))?;
                run(this)
            })?;
            // rustc has checked that the arms leave nothing out.
            if index + 1 == arms.len() || matches.scalar().is_some() {
                last = body;
                break;
            }
            chain.push((matches, body, end.is_some()));
        }
        for (matches, body, _) in chain.into_iter().rev() {
            last = vec![self.statement(StmtKind::If(matches, body, last))];
        }
        self.out.extend(last);
        Ok(())
    }

    fn close_chain(&mut self, chain: &mut Vec<(Expr, Vec<Stmt>, bool)>, done: usize) {
        for (matches, mut body, completes) in chain.drain(..) {
            body.extend(completes.then(|| self.statement(StmtKind::Break(done))));
            self.push(StmtKind::If(matches, body, Vec::new()));
        }
    }

    fn statement(&self, kind: StmtKind) -> Stmt {
        Stmt { at: self.at, kind }
    }
}
