/** The one gate to skills: every path by which the model or the user reaches one asks here. */
import { dirname } from 'node:path'
import { forbids } from '../../core/managed'
import { slashed } from '../../core/paths'
import type { Permissions } from '../../core/policy/host'
import { judgeSkill } from '../../core/policy/skills'
import { createRanker, type Ranker } from '../../core/search'
import type { Catalogue, Skill } from './catalogue'

export class Library {
  private catalogue: Catalogue = { skills: [], skipped: [] }
  private readonly inUse = new Set<string>()
  private ranked?: { skills: Skill[]; ranker: Promise<Ranker<Skill>> }

  constructor(
    private readonly find: () => Promise<Catalogue>,
    private readonly permissions: () => Permissions,
  ) {}

  async refresh(): Promise<Catalogue> {
    this.catalogue = await this.find()
    return this.catalogue
  }

  action(skill: Skill, permissions = this.permissions()): 'allow' | 'ask' | 'deny' {
    const names = [skill.name, slashed(skill.path), ...(skill.origin === 'built-in' ? ['(built-in)'] : [])]
    return forbids(permissions.managed, 'skills', ...names) ? 'deny' : judgeSkill(permissions, skill).kind
  }

  forUser(): Skill[] {
    const permissions = this.permissions()
    return this.catalogue.skills.filter((skill) => this.action(skill, permissions) !== 'deny')
  }

  forModel(): Skill[] {
    return this.forUser().filter((skill) => !skill.userOnly)
  }

  markInUse(skill: Skill): void {
    this.inUse.add(dirname(skill.path))
  }

  /** The model may read what a skill brings with it, wherever that is installed. */
  foldersInUse(): string[] {
    return [...this.inUse]
  }

  isDenied(name: string): boolean {
    return this.catalogue.skills.some((skill) => skill.name === name && this.action(skill) === 'deny')
  }

  /** Over what the model may see, and built anew only when that changes. */
  ranker(skills = this.forModel()): Promise<Ranker<Skill>> {
    const known = this.ranked?.skills
    if (!this.ranked || known?.length !== skills.length || skills.some((skill, index) => skill !== known[index])) {
      this.ranked = { skills, ranker: createRanker(skills, ({ name, description }) => ({ name, text: description })) }
    }
    return this.ranked.ranker
  }
}
