//! The state of one function being lowered, and its declarations.

use super::scope::{Binding, Register, Scopes};
use crate::error::Result;
use crate::ir::{Base, BlockId, Builder, Class, Function, Object, Src, Value};
use crate::limits;
use crate::program::{Item, Program, Stretch};
use crate::syntax::{self, Declaration, Header, Linkage, Name, Space, Statement, Type};
use crate::target::STACK_ALIGNMENT;
use warplift_loader::{Arch, Param, PointerWidth};

/// It derefs to the builder of its function.
pub struct Lowerer<'a, 'p> {
    pub program: &'p mut Program<'a>,
    pub builder: Builder,
    pub scopes: Scopes<'a>,
    pub unit: u32,
    pub header: Header,
    pub is_kernel: bool,
    /// Where `ret` goes.
    pub last_block: BlockId,
    /// PTX's carry flag, as 0 or 1.
    pub carry: Value,
    pub params: Vec<Param>,
    /// The file's number and the line of the last `.loc` that counts.
    pub source: Option<(u64, u32)>,
    pub stretch: Stretch,
    /// Whether there has been an instruction.
    pub has_begun: bool,
    /// The variables on the stack, with the index of the object of each.
    pub locals: Vec<(String, usize)>,
    frame_bytes: u64,
}

impl<'a, 'p> Lowerer<'a, 'p> {
    pub fn new(program: &'p mut Program<'a>, declared: &syntax::Function, body: &[Statement<'a>]) -> Result<Self> {
        let mut function = Function::default();
        let [_, last_block] = [(); 2].map(|()| function.new_block());
        Ok(Self {
            scopes: Scopes::new(body, &mut function)?,
            carry: function.new_value(Class::Word),
            builder: Builder::new(function),
            unit: declared.name.at.unit,
            header: program.header(declared.name.at),
            is_kernel: declared.is_kernel,
            last_block,
            params: Vec::new(),
            source: None,
            stretch: Stretch { label: declared.name.at.offset, is_in_body: false },
            has_begun: false,
            locals: Vec::new(),
            frame_bytes: 0,
            program,
        })
    }

    /// Whether the PTX is for sm_1x, where single precision always flushes denormals.
    pub fn is_tesla(&self) -> bool {
        self.header.target < Arch(20)
    }

    pub fn has_wide_pointers(&self) -> bool {
        self.program.pointer_width == PointerWidth::Bits64
    }

    pub fn find(&mut self, name: Name<'a>) -> Option<Binding> {
        self.scopes.find(name.text, &mut self.builder.function).or_else(|| self.program.find(name).map(Binding::Item))
    }

    pub fn label(&mut self, name: Name<'a>) -> Result<BlockId> {
        match self.find(name) {
            Some(Binding::Label(block)) => Ok(block),
            _ => Err(name.at.invalid(format!("there is no label `{}` here", name.text))),
        }
    }

    pub fn declare_targets(&mut self, name: Name<'a>, labels: &[Name<'a>]) -> Result {
        let blocks = labels.iter().map(|&label| self.label(label)).collect::<Result<_>>()?;
        self.scopes.bind(name, Binding::Targets(blocks))
    }

    pub fn declare(&mut self, declaration: &Declaration<'a>) -> Result {
        let Declaration { name, space, ty, lanes, size, .. } = *declaration;
        if let Some(count) = declaration.family {
            if space != Space::Register {
                return Err(name.at.invalid("only registers can be declared as a numbered family"));
            }
            self.scopes.bind_family(name.text, count, ty, lanes);
            return Ok(());
        }
        let binding = match space {
            Space::Register => Binding::Register(Register::new(ty, lanes, &mut self.function)),
            // The oldest PTX declares a kernel's parameters in its body, and has no calls that pass any.
            Space::Param if self.is_kernel && self.is_tesla() && self.scopes.depth() == 1 => {
                self.kernel_param(declaration)?
            }
            Space::Param => {
                name.at.limit("bytes in a parameter", size, limits::PARAM_BYTES)?;
                Binding::Param(Register::new(Type::U32, size.div_ceil(4) as u32, &mut self.function))
            }
            Space::Local => Binding::Memory(space, self.local(declaration)?),
            _ => {
                let outside = self.program.find(name).filter(|_| declaration.linkage == Linkage::Extern);
                Binding::Item(outside.unwrap_or_else(|| Item::Variable(self.program.add_variable(declaration.clone()))))
            }
        };
        self.scopes.bind(name, binding)
    }

    pub fn kernel_param(&mut self, declaration: &Declaration) -> Result<Binding> {
        let end = self.params.last().map_or(0, |last| last.offset + last.size);
        let offset = end.next_multiple_of(declaration.align);
        let bytes = u64::from(offset) + declaration.size;
        declaration.name.at.limit("bytes of parameters", bytes, limits::PARAM_BYTES)?;
        self.params.push(Param { offset, size: declaration.size as u32 });
        Ok(Binding::Memory(Space::Param, Src::imm(u32::from(self.program.target.params.offset) + offset)))
    }

    /// The address of a new variable on the stack.
    fn local(&mut self, declaration: &Declaration) -> Result<Src> {
        let Declaration { name, size, align, .. } = *declaration;
        let slack = align.saturating_sub(STACK_ALIGNMENT);
        self.frame_bytes += size + u64::from(slack);
        name.at.limit("bytes of local memory", self.frame_bytes, limits::FRAME_BYTES)?;
        let area = self.function.new_object(Object { size: size as u32 + slack, align: align.min(STACK_ALIGNMENT) });
        self.locals.extend((slack == 0).then(|| (name.text.to_owned(), self.builder.function.objects.len() - 1)));
        let address = Src::of(Base::Frame(area, slack as i32));
        Ok(if slack == 0 { address } else { self.and(address, align.wrapping_neg()) })
    }
}

impl std::ops::Deref for Lowerer<'_, '_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl std::ops::DerefMut for Lowerer<'_, '_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}
