davit_library(DavitCodegen FOLDERS .
              LLVM Passes CodeGen Target ${LLVM_NATIVE_ARCH}CodeGen ${LLVM_NATIVE_ARCH}AsmParser
                   ${LLVM_NATIVE_ARCH}Desc ${LLVM_NATIVE_ARCH}Info NVPTXCodeGen NVPTXDesc NVPTXInfo)
