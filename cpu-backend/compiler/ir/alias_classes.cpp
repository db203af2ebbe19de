#include "cpu-backend/compiler/ir/alias_classes.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Metadata.h>

using namespace llvm;

namespace kl::cpu {

void AliasClasses::add(ArrayRef<Instruction*> accesses) {
  if (accesses.empty()) return;
  LLVMContext& context = accesses.front()->getContext();
  MDBuilder builder(context);
  if (!domain_) domain_ = builder.createAnonymousAliasScopeDomain();
  MDNode* scope = builder.createAnonymousAliasScope(domain_);
  MDNode* own = MDNode::get(context, scope);
  MDNode* earlier = scopes_.empty() ? nullptr : MDNode::get(context, scopes_);
  for (Instruction* access : accesses) {
    access->setMetadata(LLVMContext::MD_alias_scope, own);
    access->setMetadata(LLVMContext::MD_noalias, earlier);
  }
  scopes_.push_back(scope);
}

bool AliasClasses::apart(const Instruction& a, const Instruction& b) {
  const MDNode* first = a.getMetadata(LLVMContext::MD_alias_scope);
  const MDNode* second = b.getMetadata(LLVMContext::MD_alias_scope);
  return first && second && first != second && first->getNumOperands() == 1 && second->getNumOperands() == 1;
}

}  // namespace kl::cpu
