from sayso.client.calls import ProjectCalls


class LabellingCalls(ProjectCalls):
    pass
