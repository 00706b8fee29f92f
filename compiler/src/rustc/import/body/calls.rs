//! Calls: of functions, of LLVM's intrinsics, of the C library and of assembly.

use super::{Body, Step, Typed, flags, types};
use crate::ir::*;
use crate::rustc::half::{self, Format};
use crate::rustc::llvm::{Lane, Text, Ty, Val, alignment};
use crate::scan::Scanner;

/// The calls that only inform LLVM.
const HINTS: [&str; 10] = [
    "llvm.assume",
    "llvm.dbg.",
    "llvm.donothing",
    "llvm.experimental.noalias.",
    "llvm.invariant.",
    "llvm.lifetime.",
    "llvm.prefetch",
    "llvm.sideeffect",
    "llvm.x86.sse2.pause",
    "llvm.aarch64.isb",
];

/// An argument before it is evaluated. Markers name symbols that have no address on a device.
pub(super) struct Argument<'a> {
    pub ty: Ty,
    pub value: Val<'a>,
    /// Its type, attributes and value.
    text: &'a str,
}

impl Argument<'_> {
    /// That of what it points to.
    pub fn align(&self) -> u64 {
        alignment(Scanner::new(self.text)).unwrap_or(1)
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn call(&mut self, line: &mut Scanner<'a>) -> Step<Vec<Operand>> {
        flags(line);
        let results = self.text.ty(line)?.lanes()?;
        // A variadic function has its parameters here.
        line.skip_group();
        if line.eat("asm") {
            return self.assembly(line, &results);
        }
        let callee = self.text.value(line, &Ty::Scalar(Type::Ptr))?;
        if let Val::Global(symbol, 0) = callee
            && HINTS.iter().any(|hint| symbol.starts_with(hint))
        {
            if let Some(event) = symbol.strip_prefix("llvm.lifetime.") {
                self.lifetime(event.starts_with("start"), line)?;
            }
            return Ok(Vec::new());
        }
        // A kernel cannot allocate, so this never runs. It stays in the drop of a borrowed `Cow`.
        if matches!(callee, Val::Global(symbol, 0) if symbol.ends_with("___rust_dealloc")) {
            return Ok(Vec::new());
        }
        let arguments = self.arguments(line)?;
        if let Val::Global(symbol, 0) = callee
            && let Some(results) = self.built_in(symbol, &arguments, &results)?
        {
            return Ok(results);
        }
        let callee = self.evaluate(Ty::Scalar(Type::Ptr), &callee)?.only()?;
        let mut operands = vec![callee];
        for argument in &arguments {
            operands.extend(self.passed(argument)?);
        }
        Ok(match callee {
            Operand::Address(Symbol::Function(id), 0) => {
                self.complete_assertion(id);
                self.call_function(id, &operands[1..], &types(&results))
            }
            _ => self.emit(Op::CallIndirect, &operands, &types(&results)),
        })
    }

    /// rustc calls a dependency's instance of `assert_failed` if there is one, and a symbol in the older mangling
    /// does not say for which type that is.
    fn complete_assertion(&mut self, callee: FunctionId) {
        let name = &mut self.importer.module.functions[callee].name;
        if name == "core::panicking::assert_failed"
            && let Some(ty) = self.node.and_then(|it| self.text.asserted_type(it))
        {
            *name += &format!("::<{ty}, _>");
        }
    }

    pub(super) fn call_function(
        &mut self,
        callee: FunctionId,
        operands: &[Operand],
        results: &[Type],
    ) -> Vec<Operand> {
        if let Some(node) = self.node {
            (self.importer.calls.entry((self.id, callee))).or_insert((self.home, node));
        }
        self.emit(Op::Call(callee), operands, results)
    }

    pub(super) fn arguments(&mut self, line: &mut Scanner<'a>) -> Step<Vec<Argument<'a>>> {
        line.expect("(")?;
        Ok(line.list(")", |line| {
            let start = line.rest();
            let (ty, value) = self.text.typed(line)?;
            let text = &start[..start.len() - line.rest().len()];
            Ok(Argument { ty, value, text })
        })?)
    }

    pub(super) fn values(&mut self, arguments: &[Argument<'a>]) -> Step<Vec<Typed>> {
        (arguments
            .iter()
            .map(|it| self.evaluate(it.ty.clone(), &it.value)))
        .collect()
    }

    /// A `byval` argument is the address of a copy.
    fn passed(&mut self, argument: &Argument<'a>) -> Step<Vec<Operand>> {
        let value = self.evaluate(argument.ty.clone(), &argument.value)?;
        let Some((_, pointee)) = argument.text.split_once(" byval(") else {
            return Ok(value.operands);
        };
        let size = self.text.ty(&mut Scanner::new(pointee))?.size();
        let copy = self.slot(size, argument.align().max(16));
        let [size, align] = [size, 1].map(|it| Operand::integer(Type::I64, it));
        self.emit(
            Op::Intrinsic(Intrinsic::Copy),
            &[copy, value.only()?, size, align],
            &[],
        );
        Ok(vec![copy])
    }

    /// `None` if it is an ordinary function.
    fn built_in(
        &mut self,
        symbol: &str,
        arguments: &[Argument<'a>],
        results: &[Lane],
    ) -> Step<Option<Vec<Operand>>> {
        let caller = || Some(self.text.frames(self.node?).next()?.function);
        let definition = self.text.functions.get(symbol);
        // A program may well be called `float8`, and have such a type of its own.
        let is_namesake = |format| {
            let node = definition.and_then(|it| Text::debug_node(it.header));
            matches!(format, Format::Fp8(_)) && node.is_some_and(|it| self.text.is_in_workspace(it))
        };
        if let Some(function) = half::recognise_call(symbol, caller).filter(|it| !is_namesake(it.0))
        {
            return self.half(function, arguments, results);
        }
        let is_defined = definition.is_some_and(|it| it.body.is_some());
        match symbol.strip_prefix("llvm.") {
            Some(name) => self.llvm_intrinsic(name, arguments, results).map(Some),
            None if is_defined => Ok(None),
            None => self.c_function(symbol, arguments, results),
        }
    }
}
