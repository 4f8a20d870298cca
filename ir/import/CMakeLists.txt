davit_library(DavitImport FOLDERS . flang USES DavitIR)
