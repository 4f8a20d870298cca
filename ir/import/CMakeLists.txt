davit_library(DavitImport FOLDERS . USES DavitIR)
